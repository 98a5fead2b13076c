#include "worker/job/config.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "models/families.h"
#include "ps/table/spec_text.h"
#include "worker/strategy/choice.h"

namespace rowhouse {
namespace {

// As in "a, b or c".
std::string Alternatives(std::span<const std::string_view> names) {
  if (names.size() == 1) return std::string(names[0]);
  return fmt::format("{} or {}", fmt::join(names.first(names.size() - 1), ", "), names.back());
}

std::string NetworksFor(InputKind input) {
  std::vector<std::string_view> names = NetworkNames();
  std::erase_if(names, [=](std::string_view name) { return FindFamily(name)->input() != input; });
  return Alternatives(names);
}

}  // namespace

JobConfig::JobConfig() = default;

OptionNames JobConfig::TrainingSettings() const {
  return all.Where(
      [](const AnyOption& one) { return !one.HasTag(kPlacement | kCounts | kProcess); });
}

std::string_view JobConfig::NetworkHelp() {
  static const std::string help =
      fmt::format("{} for text; {} for clicks; for $data_dir: {}, and mlp if not given",
                  NetworksFor(InputKind::kText), NetworksFor(InputKind::kColumns),
                  NetworksFor(InputKind::kNumbers));
  return help;
}

std::string_view JobConfig::OptimizerHelp() {
  static const std::string help = Alternatives(ValueNames<OptimizerKind>());
  return help;
}

std::string_view JobConfig::StrategyHelp() {
  static const std::string help = "how trainers cooperate: " + Alternatives(StrategyNames());
  return help;
}

}  // namespace rowhouse
