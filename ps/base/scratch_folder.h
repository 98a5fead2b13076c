#ifndef PS_BASE_SCRATCH_FOLDER_H_
#define PS_BASE_SCRATCH_FOLDER_H_

#include <cstdlib>
#include <string>

#include "ps/base/disk.h"
#include "ps/base/fail.h"

namespace rowhouse {

// A new private folder, removed with all it holds on destruction.
class ScratchFolder {
 public:
  explicit ScratchFolder(const Path& parent = TemporaryRoot()) {
    std::string name = parent / "rowhouse-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
      Fail("{}: cannot make a folder there: {}; set TMPDIR to a folder that can be written",
           parent.string(), LastSystemError());
    }
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { SystemDisk().Remove(path_); }

  const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }

 private:
  Path path_;
};

}  // namespace rowhouse

#endif  // PS_BASE_SCRATCH_FOLDER_H_
