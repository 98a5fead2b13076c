#include <fmt/format.h>

#include "ps/base/error.h"
#include "tools/cli/commands.h"
#include "tools/cli/snapshot_input.h"
#include "worker/federated/own_records.h"

namespace rowhouse {
namespace {

void Redeal(CommandFlags& flags, const Operands& /*operands*/) {
  if (!flags.pservers.given()) throw InputError("give --pservers, the new number of servers");
  flags.pservers.Check();
  const Path out = NewFolderOf(flags);
  const GatheredSnapshot snapshot = GatheredSnapshotOf(flags);
  snapshot.Redeal(*flags.pservers, out, RecordFilesIn(*flags.snapshot_dir));
  fmt::print("{}: the snapshot of step {}, dealt from {} to {} server{}\n", out.native(),
             snapshot.label().step, snapshot.servers(), *flags.pservers,
             *flags.pservers == 1 ? "" : "s");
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
