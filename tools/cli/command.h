// What a subcommand of `rowhouse` is. Parsing and help are driven by this description alone.
#ifndef TOOLS_CLI_COMMAND_H_
#define TOOLS_CLI_COMMAND_H_

#include <string>
#include <vector>

#include "tools/cli/flags.h"

namespace rowhouse {

// The arguments that are not flags.
using Operands = std::vector<std::string>;

struct Command {
  std::string_view name;
  // One line, without a full stop.
  std::string_view summary;
  // What follows `rowhouse NAME` in the usage line and in the example.
  std::string_view usage = {};
  std::string_view example = {};
  // In the order that help shows them. Any other flag is refused.
  OptionNames flags = {};
  size_t most_operands = 0;
  // Writes results to stdout, which `main` flushes and checks, and fails by throwing.
  void (*run)(CommandFlags& flags, const Operands& operands);
};

}  // namespace rowhouse

#endif  // TOOLS_CLI_COMMAND_H_
