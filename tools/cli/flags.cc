#include "tools/cli/flags.h"

#include <fmt/core.h>

namespace rowhouse {

CommandFlags::CommandFlags() = default;

void CommandFlags::CheckShared() const {
  model_dir.CheckNotEmpty();
  vocab_tag_path.CheckNotEmpty();
  batch_size.Check();
  if (*k < 1 && *k != -1) k.Refuse("must be at least 1, or -1 for all tags");
}

std::vector<std::string> CommandFlags::AsArguments(const OptionNames& names) const {
  std::vector<std::string> arguments;
  for (const auto& [name, value] : every.GivenAmong(names))
    arguments.push_back(fmt::format("--{}={}", name, value));
  return arguments;
}

}  // namespace rowhouse
