#include "ps/disk/tier_folder.h"

#include <fcntl.h>

#include <string>
#include <string_view>
#include <utility>

#include "ps/base/descriptor.h"
#include "ps/base/fail.h"

namespace rowhouse {

constexpr std::string_view kFilePrefix = "rowhouse_rows_";

TierFolder::TierFolder(Path path) : path_(std::move(path)) {
  const FileSystem files;
  try {
    files.MakeLastingFolder(path_);
    lock_ = files.TryLock(path_ / "LOCK");
    if (lock_ == nullptr)
      Fail("{} is in use by another process; stop that, or give another $disk_dir", path_.native());
    for (const std::string& name : files.List(path_)) {
      if (name.starts_with(kFilePrefix)) files.Remove(path_ / name);
    }
  } catch (const Error& error) {
    throw InputError(error.what());
  }
  const Path trial = NewPath();
  takes_direct_io_ =
      Descriptor(open(trial.c_str(), O_CREAT | O_RDWR | O_DIRECT | O_CLOEXEC, 0600)).valid();
  files.Remove(trial);
}

Path TierFolder::NewPath() { return path_ / fmt::format("{}{}.sst", kFilePrefix, names_++); }

}  // namespace rowhouse
