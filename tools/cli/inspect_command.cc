#include <filesystem>

#include "ps/base/fail.h"
#include "tools/cli/cluster_flags.h"
#include "tools/cli/commands.h"
#include "tools/cli/flags.h"
#include "tools/cli/shared_flags.h"
#include "tools/inspect/folder.h"
#include "tools/inspect/frame.h"
#include "tools/inspect/watch.h"

DEFINE_bool(watch, false,
            "show the rates, tables and trainers of servers, given with commas, every second");

namespace rowhouse {
namespace {

constexpr std::string_view kTargets =
    "a model's, snapshot's or job's folder, or a server's host:port";

Probe ProbeFromFlags(const Endpoint& server) {
  constexpr double kUsualWaitSeconds = 3;
  const double wait = FlagGiven("timeout_secs") ? FLAGS_timeout_secs : kUsualWaitSeconds;
  return {server, FromSeconds(wait), ClientKeysFromFlags()};
}

void InspectServers(const std::string& target) {
  if (!FLAGS_watch) {
    if (target.find(',') != std::string::npos)
      Fail<InputError>("give one server, or --watch for several");
    return fmt::print("{}", ShowServer(ProbeFromFlags(ParseEndpoint(target)).Ask(), FLAGS_json));
  }
  std::vector<Probe> probes;
  for (const Endpoint& server : ParseEndpoints(target)) probes.push_back(ProbeFromFlags(server));
  Watch(probes, FLAGS_json);
}

void Inspect(const Operands& operands) {
  CheckProcessFlags();
  if (operands.empty()) Fail<InputError>("give {}", kTargets);
  const std::string& target = operands[0];
  std::error_code ignored;
  if (std::filesystem::is_directory(target, ignored)) {
    if (FLAGS_watch)
      RefuseFlag("watch", "only servers can be watched; give their host:port, with commas");
    return InspectFolder(target, FLAGS_json);
  }
  if (target.find(':') == std::string::npos || target.find('/') != std::string::npos) {
    Fail<InputError>("{} is no folder; give {}", Quote(target), kTargets);
  }
  InspectServers(target);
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
