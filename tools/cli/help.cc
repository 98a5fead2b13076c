#include "tools/cli/help.h"

#include <fmt/format.h>

#include <algorithm>

namespace rowhouse {
namespace {

constexpr size_t kPageWidth = 100;
constexpr size_t kTermWidth = 36;

// A term, and beside it its meaning, wrapped at spaces.
std::string Entry(std::string_view term, std::string_view meaning) {
  std::string lines;
  do {
    size_t end = meaning.size();
    if (end > kPageWidth - kTermWidth)
      end = std::min(end, meaning.rfind(' ', kPageWidth - kTermWidth));
    lines += fmt::format("  {:{}} {}\n", term, kTermWidth - 3, meaning.substr(0, end));
    meaning.remove_prefix(std::min(end + 1, meaning.size()));
    term = "";
  } while (!meaning.empty());
  return lines;
}

}  // namespace

std::string FlagWithDefault(const AnyOption& flag) {
  return fmt::format("--{}{}{}", flag.name(), flag.text().empty() ? "" : "=", flag.text());
}

std::string CommandLine(const Command& command, std::string_view arguments) {
  return fmt::format("rowhouse {}{}{}", command.name, arguments.empty() ? "" : " ", arguments);
}

std::string Overview(std::span<const Command> commands) {
  std::string text = "Rowhouse is a sharded parameter server, and the trainers that use it.\n\n";
  text += "Usage: rowhouse [COMMAND] [FLAGS]\n       rowhouse --version\n\nCommands:\n";
  for (const Command& command : commands) {
    text += fmt::format("  {:10} {}\n", command.name, command.summary);
  }
  return text +
         fmt::format("\nThe default is {}. `rowhouse help COMMAND` shows a command's flags.\n",
                     commands.front().name);
}

std::string Help(const Command& command, const OptionIndex& defaults) {
  std::string text =
      fmt::format("{}.\n\nUsage: {}\n", command.summary, CommandLine(command, command.usage));
  if (!command.flags.empty()) text += "\nFlags, with their defaults:\n";
  for (const std::string_view name : command.flags) {
    text += Entry(FlagWithDefault(defaults[name]), defaults[name].help());
  }
  return text + "\nExample:\n  " + CommandLine(command, command.example) + "\n";
}

}  // namespace rowhouse
