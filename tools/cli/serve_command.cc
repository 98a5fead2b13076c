#include <glog/logging.h>
#include <unistd.h>

#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "ps/server/serve.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/flag_groups.h"
#include "worker/job/cluster.h"

namespace rowhouse {
namespace {

void ServeUntilStopped(CommandFlags& flags, const Operands& /*operands*/) {
  flags.every.Check(ProcessFlags());
  ShardOptions options = ShardOptionsOf(flags);
  options.trainers = 0;
  options.accepts_loss = *flags.accept_loss;
  if (flags.checkpoint_dir.given()) {
    flags.checkpoint_dir.CheckNotEmpty();
    if (!options.snapshots.enabled()) flags.checkpoint_dir.Refuse(Spell("it needs $snapshot_dir"));
    options.snapshots.checkpoint_dir = *flags.checkpoint_dir;
  }
  Console console(flags);
  const OpenPort port =
      ListenFor(flags, EndpointsIn(flags.endpoints)[options.shard.index], ReadOnlyKeys::kAdmitted);
  const auto announce = [&] {
    // `bench` waits for this line, and reads its last word.
    LOG(INFO) << "listening on " << port.address.ToString() << " as process " << getpid();
  };
  try {
    Serve(options, *port.transport, {.on_ready = announce, .window = console.server_window()});
  } catch (const Interrupted&) {
    return;  // The only way to end this server, so no failure.
  }
}

}  // namespace

Command ServeCommand() {
  return {.name = "serve",
          .summary = "Hold tables for any client, until stopped",
          .usage = "[FLAGS]",
          .example = "--endpoints=127.0.0.1:6000,127.0.0.1:6001 --current_endpoint=127.0.0.1:6001",
          .flags = AllOf({{"endpoints", "current_endpoint", "bind", "key_dir", "allow_insecure",
                           "threads", "shared_memory", "timeout_secs", "metrics_endpoint"},
                          Tagged(JobConfig::kSnapshots | JobConfig::kTier),
                          {"checkpoint_dir", "accept_loss"}}),
          .run = ServeUntilStopped};
}

}  // namespace rowhouse
