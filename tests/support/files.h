// Files for tests.
#ifndef TESTS_SUPPORT_FILES_H_
#define TESTS_SUPPORT_FILES_H_

#include <string>
#include <string_view>

#include "ps/base/disk.h"

namespace rowhouse {

// A new empty folder, removed with all it holds on destruction.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }

  // Writes a file, with any folders that lead to it, and returns its full path.
  Path Write(const Path& name, std::string_view bytes) const;
  std::string Read(const Path& name) const;

 private:
  Path path_;
};

}  // namespace rowhouse

#endif  // TESTS_SUPPORT_FILES_H_
