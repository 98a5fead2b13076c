// What a subcommand of `rowhouse` is. Parsing and help are driven by this description alone.
#ifndef TOOLS_CLI_COMMAND_H_
#define TOOLS_CLI_COMMAND_H_

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace rowhouse {

// Names of gflags flags, without dashes.
using FlagNames = std::vector<std::string_view>;

// Joins groups of flags: AllOf({TextFlags(), {"out", "json"}}).
inline FlagNames AllOf(std::initializer_list<FlagNames> groups) {
  FlagNames all;
  for (const FlagNames& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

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
  FlagNames flags = {};
  size_t most_operands = 0;
  // Called with the flags set. Writes results to stdout, which `main` flushes and checks, and fails
  // by throwing.
  void (*run)(const Operands& operands);
};

}  // namespace rowhouse

#endif  // TOOLS_CLI_COMMAND_H_
