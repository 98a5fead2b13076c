#include "ps/base/temporary_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string>

#include "ps/base/disk.h"
#include "ps/base/fail.h"

namespace rowhouse {
namespace {

[[noreturn]] void FailWithTemporaryFile(std::string_view verb) {
  const std::string cause = LastSystemError();
  Fail("{}: cannot {} a temporary file of rows: {}; set TMPDIR to a folder with room for the data",
       TemporaryRoot().string(), verb, cause);
}

}  // namespace

void TemporaryFile::Append(std::string_view bytes) {
  if (!file_.valid()) {
    std::string name = TemporaryRoot() / "rowhouse-rows-XXXXXX";
    file_ = Descriptor(mkostemp(name.data(), O_CLOEXEC));
    if (!file_.valid()) FailWithTemporaryFile("create");
    unlink(name.c_str());
  }
  size_ += bytes.size();
  while (!bytes.empty()) {
    const ssize_t written = write(file_.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) FailWithTemporaryFile("write");
    if (written > 0) bytes.remove_prefix(written);
  }
}

void TemporaryFile::Read(uint64_t offset, std::span<std::byte> bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t got =
        pread(file_.get(), &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (got == 0 || (got < 0 && errno != EINTR)) FailWithTemporaryFile("read");
    if (got > 0) done += got;
  }
}

}  // namespace rowhouse
