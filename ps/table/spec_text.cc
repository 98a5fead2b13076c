#include "ps/table/spec_text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <type_traits>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

constexpr auto NamesOf(TableKind /*kind*/) { return std::array{"dense", "sparse"}; }
constexpr auto NamesOf(OptimizerKind /*kind*/) { return std::array{"sgd", "adagrad"}; }

// The only list of a spec's fields. Saved files hold these names.
template <typename Spec, typename Visitor>
void ForEachField(Spec& spec, const Visitor& visit) {
  visit("name", spec.name);
  visit("kind", spec.kind);
  visit("rows", spec.rows);
  visit("width", spec.width);
  visit("optimizer", spec.optimizer.kind);
  visit("optimizer.rate", spec.optimizer.rate);
  visit("optimizer.epsilon", spec.optimizer.epsilon);
  visit("initializer.mean", spec.initializer.mean);
  visit("initializer.spread", spec.initializer.spread);
  visit("initializer.seed", spec.initializer.seed);
}

template <typename T>
std::string ToText(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    return NamesOf(value).at(static_cast<size_t>(value));
  } else {
    return fmt::format("{}", value);
  }
}

template <typename T>
bool Parse(std::string_view text, T& value) {
  if constexpr (std::is_enum_v<T>) {
    const auto names = NamesOf(value);
    const auto found = std::find(names.begin(), names.end(), text);
    value = static_cast<T>(found - names.begin());
    return found != names.end();
  } else if constexpr (std::is_arithmetic_v<T>) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && end == text.end();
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

std::optional<OptimizerKind> OptimizerNamed(std::string_view name) {
  OptimizerKind kind{};
  return Parse(name, kind) ? std::optional(kind) : std::nullopt;
}

}  // namespace rowhouse
