#include "ps/table/spec_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <type_traits>

#include "ps/base/fail.h"
#include "ps/table/update.h"

namespace rowhouse {
namespace {

constexpr auto NamesOf(TableKind /*kind*/) { return std::array{"dense", "sparse"}; }
constexpr auto NamesOf(Precision /*precision*/) { return std::array{"fp32", "fp16", "bf16"}; }
auto NamesOf(OptimizerKind /*kind*/) { return OptimizerNames(); }
constexpr auto NamesOf(bool /*value*/) { return std::array{"false", "true"}; }

template <typename T>
constexpr bool kHasNames = std::is_enum_v<T> || std::is_same_v<T, bool>;

using Steps = std::vector<uint64_t>;

// The only list of a spec's fields, less holds_statistics, which never leaves the trainer. Saved
// files hold these names.
template <typename Spec, typename Visitor>
void ForEachField(Spec& spec, const Visitor& visit) {
  visit("name", spec.name);
  visit("kind", spec.kind);
  visit("rows", spec.rows);
  visit("width", spec.width);
  visit("optimizer", spec.optimizer.kind);
  visit("optimizer.rate", spec.optimizer.rate);
  visit("optimizer.epsilon", spec.optimizer.epsilon);
  visit("optimizer.momentum", spec.optimizer.momentum);
  visit("optimizer.beta2", spec.optimizer.beta2);
  visit("optimizer.clip", spec.optimizer.clip);
  visit("optimizer.weight_decay", spec.optimizer.weight_decay);
  visit("optimizer.l1", spec.optimizer.l1);
  visit("optimizer.l2", spec.optimizer.l2);
  visit("optimizer.beta", spec.optimizer.beta);
  visit("optimizer.schedule.warmup_steps", spec.optimizer.schedule.warmup_steps);
  visit("optimizer.schedule.drop_steps", spec.optimizer.schedule.drop_steps);
  visit("optimizer.schedule.decay_steps", spec.optimizer.schedule.decay_steps);
  visit("initializer.mean", spec.initializer.mean);
  visit("initializer.spread", spec.initializer.spread);
  visit("initializer.seed", spec.initializer.seed);
  visit("precision", spec.precision);
  visit("retention.admit_after", spec.retention.admit_after);
  visit("retention.max_age", spec.retention.max_age);
  visit("retention.memory_budget", spec.retention.memory_budget);
  visit("retention.evict_when_full", spec.retention.evict_when_full);
}

template <typename T>
std::string ToText(const T& value) {
  if constexpr (kHasNames<T>) {
    return NamesOf(value).at(static_cast<size_t>(value));
  } else if constexpr (std::is_same_v<T, Steps>) {
    return fmt::format("{}", fmt::join(value, ","));
  } else {
    return fmt::format("{}", value);
  }
}

template <typename T>
bool Parse(std::string_view text, T& value) {
  if constexpr (kHasNames<T>) {
    const auto names = NamesOf(value);
    const auto found = std::find(names.begin(), names.end(), text);
    value = static_cast<T>(found - names.begin());
    return found != names.end();
  } else if constexpr (std::is_arithmetic_v<T>) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && end == text.end();
  } else if constexpr (std::is_same_v<T, Steps>) {
    for (value.clear(); !text.empty();) {
      const size_t comma = std::min(text.find(','), text.size());
      if (!Parse(text.substr(0, comma), value.emplace_back())) return false;
      text.remove_prefix(std::min(comma + 1, text.size()));
    }
    return true;
  } else {
    value = text;
    return true;
  }
}

}  // namespace

Settings ToSettings(const TableSpec& spec) {
  Settings settings;
  ForEachField(spec, [&](const char* name, const auto& value) {
    settings.push_back({name, ToText(value)});
  });
  return settings;
}

TableSpec ToTableSpec(const Settings& settings) {
  TableSpec spec;
  for (const Setting& setting : settings) {
    bool understood = false;
    ForEachField(spec, [&](const char* name, auto& value) {
      if (setting.name == name) understood = Parse(setting.value, value);
    });
    if (!understood) {
      Fail<InputError>("table {}: the setting {} = {} is unknown to this version of Rowhouse",
                       Quote(spec.name), Quote(setting.name), Quote(setting.value));
    }
  }
  return spec;
}

template <typename Enum>
std::vector<std::string_view> ValueNames() {
  const auto names = NamesOf(Enum());
  return {names.begin(), names.end()};
}

template std::vector<std::string_view> ValueNames<OptimizerKind>();
template std::vector<std::string_view> ValueNames<Precision>();

}  // namespace rowhouse
