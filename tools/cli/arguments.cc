#include "tools/cli/arguments.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <optional>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

using Words = std::span<const std::string_view>;

bool Contains(const std::vector<std::string_view>& words, std::string_view word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

std::string_view TakeFirst(Words& words) {
  const std::string_view first = words.front();
  words = words.subspan(1);
  return first;
}

size_t EditDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

// The name that was probably meant: the nearest in spelling, or else one that contains the word.
std::optional<std::string_view> Nearest(std::string_view word, Words names) {
  std::optional<std::string_view> nearest;
  size_t least = std::min<size_t>(word.size() / 2, 2) + 1;
  for (const std::string_view name : names) {
    if (const size_t distance = EditDistance(word, name); distance < least) {
      least = distance;
      nearest = name;
    }
  }
  for (const std::string_view name : names) {
    if (!nearest && word.size() > 1 && name.find(word) != std::string_view::npos) nearest = name;
  }
  return nearest;
}

const Command& FindCommand(std::span<const Command> commands, std::string_view name) {
  std::vector<std::string_view> names;
  for (const Command& command : commands) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  if (const auto nearest = Nearest(name, names)) {
    Fail<InputError>("there is no command {}; did you mean {}?", Quote(name), *nearest);
  }
  Fail<InputError>("there is no command {}; choose from {}", Quote(name), fmt::join(names, ", "));
}

[[noreturn]] void RefuseForeignFlag(std::span<const Command> commands, const Command& command,
                                    std::string_view typed) {
  const std::string_view name = typed.substr(std::min(typed.find_first_not_of('-'), typed.size()));
  const std::string problem = fmt::format("{} has no flag {}", command.name, Quote(typed));
  for (const Command& other : commands) {
    if (Contains(other.flags, name) && !Contains(command.flags, name)) {
      Fail<InputError>("{}; it belongs to `rowhouse {}`", problem, other.name);
    }
  }
  if (const auto nearest = Nearest(name, command.flags)) {
    Fail<InputError>("{}; did you mean --{}?", problem, *nearest);
  }
  Fail<InputError>("{}; see `rowhouse help {}`", problem, command.name);
}

// The value of a flag that came without `=`.
std::string_view TakeValue(const AnyOption& flag, Words& rest) {
  if (flag.is_switch()) {
    const bool given =
        !rest.empty() && Contains({"0", "1", "false", "true", "False", "True"}, rest.front());
    return given ? TakeFirst(rest) : "1";
  }
  if (rest.empty() || rest.front().starts_with("--")) {
    Fail<InputError>("--{} needs a value: {}", flag.name(), flag.help());
  }
  return TakeFirst(rest);
}

Operands SetFlags(std::span<const Command> commands, const Command& command, Words rest,
                  OptionIndex& flags) {
  Operands operands;
  while (!rest.empty()) {
    const std::string_view word = TakeFirst(rest);
    if (word == "--") break;
    if (word == "-" || !word.starts_with('-')) {
      operands.emplace_back(word);
      continue;
    }
    const std::string_view typed = word.substr(0, word.find('='));
    if (!typed.starts_with("--") || !Contains(command.flags, typed.substr(2))) {
      RefuseForeignFlag(commands, command, typed);
    }
    AnyOption& flag = flags[typed.substr(2)];
    flag.Parse(std::string(typed == word ? TakeValue(flag, rest) : word.substr(typed.size() + 1)));
  }
  operands.insert(operands.end(), rest.begin(), rest.end());
  return operands;
}

bool AsksForHelp(Words words) {
  return std::any_of(words.begin(), std::find(words.begin(), words.end(), "--"),
                     [](std::string_view word) { return word == "--help" || word == "-h"; });
}

}  // namespace

Invocation ParseArguments(std::span<const Command> commands, Words arguments, OptionIndex& flags) {
  bool help = AsksForHelp(arguments);
  while (!arguments.empty() && arguments.front() == "help") {
    TakeFirst(arguments);
    help = true;
  }
  const bool named = !arguments.empty() && !arguments.front().starts_with('-');
  if (help && !named) return {.help = true};
  const Command& command = named ? FindCommand(commands, TakeFirst(arguments)) : commands.front();
  if (help) return {.command = &command, .help = true};

  Operands operands = SetFlags(commands, command, arguments, flags);
  if (operands.size() > command.most_operands) {
    Fail<InputError>("{} did not expect the argument {}; see `rowhouse help {}`", command.name,
                     Quote(operands[command.most_operands]), command.name);
  }
  return {.command = &command, .operands = std::move(operands)};
}

}  // namespace rowhouse
