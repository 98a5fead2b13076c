#include <fmt/core.h>

#include <sstream>

#include "ps/base/fail.h"
#include "ps/wire/keys.h"
#include "tools/cli/cluster_flags.h"
#include "tools/cli/commands.h"
#include "tools/cli/flags.h"

DEFINE_string(clients, rowhouse::kUsualClient.data(), "the names of the new clients, with commas");

namespace rowhouse {
namespace {

void Keygen(const Operands& /*operands*/) {
  const Path key_dir = KeyDirFromFlags();
  if (key_dir.empty()) Fail<InputError>("say with --key_dir where to put the keys");
  std::vector<std::string> clients;
  std::istringstream names(FLAGS_clients);
  for (std::string name; std::getline(names >> std::ws, name, ',');) clients.push_back(name);
  if (clients.empty()) RefuseFlag("clients", "name at least one");
  for (const Path& folder : MakeKeys(key_dir, clients)) fmt::print("{}\n", folder.string());
}

}  // namespace

Command KeygenCommand() {
  return {.name = "keygen",
          .summary = "Make keys for servers and their clients, or add clients",
          .usage = "--key_dir=DIR [--clients=NAME,...]",
          .example = "--key_dir=keys",
          .flags = {"key_dir", "clients"},
          .run = Keygen};
}

}  // namespace rowhouse
