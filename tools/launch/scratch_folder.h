#ifndef TOOLS_LAUNCH_SCRATCH_FOLDER_H_
#define TOOLS_LAUNCH_SCRATCH_FOLDER_H_

#include <cstdlib>
#include <string>

#include "ps/base/disk.h"
#include "ps/base/fail.h"

namespace rowhouse {

// A new private folder under $TMPDIR, removed with all it holds on destruction.
class ScratchFolder {
 public:
  ScratchFolder() {
    const char* parent = std::getenv("TMPDIR");
    path_ = Path(parent != nullptr && *parent != '\0' ? parent : "/tmp") / "rowhouse-XXXXXX";
    if (mkdtemp(path_.data()) == nullptr) {
      Fail("{}: cannot create: {}; set TMPDIR to a folder that can be written", path_,
           LastSystemError());
    }
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { SystemDisk().Remove(path_); }

  Path operator/(const Path& name) const { return path_ / name; }

 private:
  std::string path_;
};

}  // namespace rowhouse

#endif  // TOOLS_LAUNCH_SCRATCH_FOLDER_H_
