#include <filesystem>

#include "ps/base/fail.h"
#include "tools/cli/commands.h"
#include "tools/cli/flag_groups.h"
#include "tools/inspect/folder.h"
#include "tools/inspect/frame.h"
#include "tools/inspect/watch.h"
#include "worker/job/cluster.h"

namespace rowhouse {
namespace {

constexpr std::string_view kTargets =
    "a model's, snapshot's or job's folder, or a server's host:port";

Probe ProbeOf(const CommandFlags& flags, const Endpoint& server) {
  constexpr double kUsualWaitSeconds = 3;
  const double wait = flags.timeout_secs.given() ? *flags.timeout_secs : kUsualWaitSeconds;
  return {server, FromSeconds(wait), ClientKeysOf(flags)};
}

void InspectServers(const CommandFlags& flags, const std::string& target) {
  if (!*flags.watch) {
    if (target.find(',') != std::string::npos)
      Fail<InputError>("give one server, or --watch for several");
    return fmt::print("{}", ShowServer(ProbeOf(flags, ParseEndpoint(target)).Ask(), *flags.json));
  }
  std::vector<Probe> probes;
  for (const Endpoint& server : ParseEndpoints(target)) probes.push_back(ProbeOf(flags, server));
  Watch(probes, *flags.json);
}

void Inspect(CommandFlags& flags, const Operands& operands) {
  flags.every.Check(ProcessFlags());
  if (operands.empty()) Fail<InputError>("give {}", kTargets);
  const std::string& target = operands[0];
  std::error_code ignored;
  if (std::filesystem::is_directory(target, ignored)) {
    if (*flags.watch)
      flags.watch.Refuse("only servers can be watched; give their host:port, with commas");
    return InspectFolder(target, *flags.json);
  }
  if (target.find(':') == std::string::npos || target.find('/') != std::string::npos) {
    Fail<InputError>("{} is no folder; give {}", Quote(target), kTargets);
  }
  InspectServers(flags, target);
}

}  // namespace

Command InspectCommand() {
  return {.name = "inspect",
          .summary = "Describe or watch a server, or describe and verify models, snapshots or jobs",
          .usage = "PATH_OR_ENDPOINT [FLAGS]",
          .example = "127.0.0.1:6000 --json",
          .flags = {"json", "watch", "timeout_secs", "key_dir"},
          .most_operands = 1,
          .run = Inspect};
}

}  // namespace rowhouse
