#include <fmt/core.h>

#include "ps/base/error.h"
#include "tools/cli/commands.h"
#include "tools/cli/flags.h"
#include "tools/cli/shared_flags.h"
#include "tools/cli/snapshot_input.h"
#include "worker/federated/own_records.h"

namespace rowhouse {
namespace {

void Redeal(const Operands& /*operands*/) {
  if (!FlagGiven("pservers")) throw InputError("give --pservers, the new number of servers");
  CheckFlagRange("pservers", 1, kMostServers);
  const Path out = NewFolderFromFlags();
  const GatheredSnapshot snapshot = GatheredSnapshotFromFlags();
  snapshot.Redeal(FLAGS_pservers, out, RecordFilesIn(FLAGS_snapshot_dir));
  fmt::print("{}: the snapshot of step {}, dealt from {} to {} server{}\n", out.native(),
             snapshot.label().step, snapshot.servers(), FLAGS_pservers,
             FLAGS_pservers == 1 ? "" : "s");
}

}  // namespace

Command RedealCommand() {
  return {.name = "redeal",
          .summary = "Deal the newest snapshot to another number of servers",
          .usage = "--snapshot_dir=DIR --pservers=N --out=DIR",
          .example = "--snapshot_dir=snapshots --pservers=4 --out=snapshots_4",
          .flags = {"snapshot_dir", "pservers", "out"},
          .run = Redeal};
}

}  // namespace rowhouse
