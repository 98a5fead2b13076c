#include <glog/logging.h>
#include <unistd.h>

#include <algorithm>
#include <functional>

#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "ps/server/serve.h"
#include "ps/wire/sharing_transport.h"
#include "ps/wire/zmq_transport.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/flag_groups.h"
#include "worker/job/cluster.h"

namespace rowhouse {
namespace {

// Empty for a leader.
std::function<std::unique_ptr<Transport>()> DialerOfLeader(const CommandFlags& flags,
                                                           ShardId shard) {
  if (!flags.follow.given()) {
    flags.follow_key_dir.RefuseIfGiven(Spell("it needs $follow"));
    return nullptr;
  }
  const Endpoint leader = EndpointIn(flags.follow);
  if (std::ranges::count(EndpointsIn(flags.endpoints), leader) > 0)
    flags.follow.Refuse(
        Spell("that is among $endpoints, which are those of the followers themselves"));
  if (flags.follow_key_dir.given()) flags.follow_key_dir.CheckNotEmpty();
  std::optional<ClientKeys> keys =
      flags.follow_key_dir.given() ? ReadClientKeys(*flags.follow_key_dir) : ClientKeysOf(flags);
  // A job's servers have a key each.
  if (keys && keys->servers.size() == shard.count) keys->servers = {keys->server(shard.index)};
  NoteUnknownHosts(flags, {leader});
  return [leader, keys, timeout = FromSeconds(*flags.timeout_secs), shares = *flags.shared_memory] {
    std::unique_ptr<Transport> transport =
        Dial({&leader, 1}, keys, timeout, {"leader", "$follow_key_dir"});
    return shares ? OfferSharedMemory(std::move(transport), 1) : std::move(transport);
  };
}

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
  options.snapshots.durability = flags.ChosenDurability();
  if (*flags.durable && !options.snapshots.enabled())
    flags.durable.Refuse(Spell("it needs $snapshot_dir, where its log lies"));
  const auto dial_leader = DialerOfLeader(flags, options.shard);
  if (dial_leader) options.leader.name = EndpointIn(flags.follow).ToString();
  Console console(flags);
  const OpenPort port =
      ListenFor(flags, EndpointsIn(flags.endpoints)[options.shard.index], ReadOnlyKeys::kAdmitted);
  const auto announce = [&] {
    // `bench` waits for this line, and reads its last word.
    LOG(INFO) << "listening on " << port.address.ToString() << " as process " << getpid();
  };
  try {
    Serve(options, *port.transport,
          {.on_ready = announce, .window = console.server_window(), .dial_leader = dial_leader});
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
          .flags = AllOf(
              {{"endpoints", "current_endpoint", "bind", "key_dir", "allow_insecure", "threads",
                "shared_memory", "timeout_secs", "metrics_endpoint"},
               Tagged(JobConfig::kSnapshots | JobConfig::kTier),
               {"checkpoint_dir", "accept_loss", "durable", "fsync", "follow", "follow_key_dir"}}),
          .run = ServeUntilStopped};
}

}  // namespace rowhouse
