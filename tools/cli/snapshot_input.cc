#include "tools/cli/snapshot_input.h"

#include <glog/logging.h>

namespace rowhouse {

GatheredSnapshot GatheredSnapshotOf(const CommandFlags& flags) {
  flags.snapshot_dir.CheckNotEmpty();
  GatheredSnapshot snapshot(*flags.snapshot_dir);
  for (const std::string& damage : snapshot.damage()) {
    LOG(WARNING) << damage << "; using an earlier snapshot";
  }
  return snapshot;
}

Path NewFolderOf(const CommandFlags& flags) {
  namespace fs = std::filesystem;
  flags.out.CheckNotEmpty();
  Path out = Path(*flags.out).lexically_normal();
  if (!out.has_filename()) out = out.parent_path();
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(out, ignored);
  const bool is_empty = fs::is_directory(status) && out != "." && fs::is_empty(out, ignored);
  if (fs::exists(status) && !is_empty) flags.out.Refuse("it exists; give a new folder");
  return out;
}

}  // namespace rowhouse
