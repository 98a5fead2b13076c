#include "tests/support/files.h"

#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

Path TestRoot() {
  const char* given = std::getenv("TEST_TMPDIR");
  return given != nullptr ? given : TemporaryRoot();
}

}  // namespace

TempFolder::TempFolder() : ScratchFolder(TestRoot()) {}

Path TempFolder::Write(const Path& name, std::string_view bytes) const {
  Path file = path() / name;
  SystemDisk().MakeFolder(file.parent_path());
  if (!(std::ofstream(file, std::ios::binary) << bytes)) Fail("{}: cannot write", file.string());
  return file;
}

std::string TempFolder::Read(const Path& name) const { return ReadFile(path() / name, SIZE_MAX); }

std::string FashionMnist() {
  const char* chosen = std::getenv("FASHION_MNIST_DIR");
  return chosen != nullptr ? chosen : "/usr/share/datasets/fashion-mnist";
}

}  // namespace rowhouse
