#include "tools/cli/snapshot_input.h"

#include <glog/logging.h>

#include "tools/cli/flags.h"
#include "tools/cli/shared_flags.h"

namespace rowhouse {

GatheredSnapshot GatheredSnapshotFromFlags() {
  CheckFlagNotEmpty("snapshot_dir");
  GatheredSnapshot snapshot(FLAGS_snapshot_dir);
  for (const std::string& damage : snapshot.damage()) {
    LOG(WARNING) << damage << "; using an earlier snapshot";
  }
  return snapshot;
}

Path NewFolderFromFlags() {
  namespace fs = std::filesystem;
  CheckFlagNotEmpty("out");
  Path out = Path(FLAGS_out).lexically_normal();
  if (!out.has_filename()) out = out.parent_path();
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(out, ignored);
  const bool is_empty = fs::is_directory(status) && out != "." && fs::is_empty(out, ignored);
  if (fs::exists(status) && !is_empty) RefuseFlag("out", "it exists; give a new folder");
  return out;
}

}  // namespace rowhouse
