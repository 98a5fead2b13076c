#include "tests/support/files.h"

#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "ps/base/fail.h"

namespace rowhouse {

TempFolder::TempFolder() {
  const char* given = std::getenv("TEST_TMPDIR");
  const Path parent = given != nullptr ? given : std::filesystem::temp_directory_path();
  std::string name = parent / "rowhouse-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) Fail("{}: cannot create: {}", name, LastSystemError());
  path_ = name;
}

TempFolder::~TempFolder() { SystemDisk().Remove(path_); }

Path TempFolder::Write(const Path& name, std::string_view bytes) const {
  Path file = path_ / name;
  SystemDisk().MakeFolder(file.parent_path());
  if (!(std::ofstream(file, std::ios::binary) << bytes)) Fail("{}: cannot write", file.string());
  return file;
}

std::string TempFolder::Read(const Path& name) const { return ReadFile(path_ / name, SIZE_MAX); }

}  // namespace rowhouse
