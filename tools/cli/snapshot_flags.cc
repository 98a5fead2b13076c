#include "tools/cli/snapshot_flags.h"

#include <fmt/core.h>

#include "tools/cli/flags.h"
#include "tools/cli/shared_flags.h"

DEFINE_int64(snapshot_steps, 0, "steps between snapshots; 0 leaves it to --snapshot_secs");
DEFINE_double(snapshot_secs, 60,
              "seconds between snapshots, unless only --snapshot_steps is given");
DEFINE_int32(snapshot_keep, 3, "how many snapshots to keep");

namespace rowhouse {

FlagNames SnapshotFlags() {
  return {"snapshot_dir", "snapshot_steps", "snapshot_secs", "snapshot_keep"};
}

SnapshotPlan SnapshotPlanFromFlags(std::string_view role, uint32_t index) {
  if (FlagGiven("snapshot_dir")) CheckFlagNotEmpty("snapshot_dir");
  CheckFlagRange("snapshot_steps", 0, 1e18);
  CheckFlagRange("snapshot_secs", 0.001, 1e6);
  // Two, so that one damaged file never takes all.
  CheckFlagRange("snapshot_keep", 2, 100);
  SnapshotPlan plan{.pace = {.steps = static_cast<uint64_t>(FLAGS_snapshot_steps)}};
  if (FlagGiven("snapshot_secs")) plan.pace.interval = FromSeconds(FLAGS_snapshot_secs);
  if (FlagGiven("snapshot_keep")) plan.pace.keep = FLAGS_snapshot_keep;
  if (!FLAGS_snapshot_dir.empty()) {
    plan.storage.folder = Path(FLAGS_snapshot_dir) / fmt::format("{}_{}", role, index);
    return plan;
  }
  for (const std::string_view name : SnapshotFlags()) {
    if (FlagGiven(name)) RefuseFlag(name, "without --snapshot_dir no snapshot would be taken");
  }
  return plan;
}

}  // namespace rowhouse
