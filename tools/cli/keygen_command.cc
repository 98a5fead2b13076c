#include <fmt/format.h>

#include <sstream>

#include "ps/base/fail.h"
#include "ps/wire/keys.h"
#include "tools/cli/commands.h"
#include "worker/job/cluster.h"

namespace rowhouse {
namespace {

void Keygen(CommandFlags& flags, const Operands& /*operands*/) {
  const Path key_dir = KeyDirOf(flags);
  if (key_dir.empty()) Fail<InputError>("say with --key_dir where to put the keys");
  std::vector<std::string> clients;
  std::istringstream names(*flags.clients);
  for (std::string name; std::getline(names >> std::ws, name, ',');) clients.push_back(name);
  if (clients.empty()) flags.clients.Refuse("name at least one");
  for (const Path& folder : MakeKeys(key_dir, clients, *flags.read_only))
    fmt::print("{}\n", folder.string());
}

}  // namespace

Command KeygenCommand() {
  return {.name = "keygen",
          .summary = "Make keys for servers and their clients, or add clients",
          .usage = "--key_dir=DIR [--clients=NAME,...] [--read_only]",
          .example = "--key_dir=keys",
          .flags = {"key_dir", "clients", "read_only"},
          .run = Keygen};
}

}  // namespace rowhouse
