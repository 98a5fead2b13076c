#include <fmt/format.h>

#include "ps/base/fail.h"
#include "ps/client/inspect.h"
#include "tools/cli/commands.h"
#include "tools/cli/flag_groups.h"
#include "worker/job/cluster.h"

namespace rowhouse {
namespace {

void Promote(CommandFlags& flags, const Operands& operands) {
  flags.every.Check(ProcessFlags());
  if (operands.empty())
    Fail<InputError>("give the host:port of a follower, or of several with commas");
  for (const Endpoint& server : ParseEndpoints(operands[0])) {
    PromoteServer(server, FromSeconds(*flags.timeout_secs), ClientKeysOf(flags));
    fmt::print("{} leads\n", server.ToString());
  }
}

}  // namespace

Command PromoteCommand() {
  return {.name = "promote",
          .summary = "Make a follower the leader, once the old one is stopped",
          .usage = "ENDPOINTS [FLAGS]",
          .example = "127.0.0.1:6100",
          .flags = {"timeout_secs", "key_dir"},
          .most_operands = 1,
          .run = Promote};
}

}  // namespace rowhouse
