#include "ps/base/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include "ps/base/hash.h"

namespace rowhouse {
namespace {

std::string_view ValueOf(const Settings& settings, std::string_view name) {
  const std::string* value = FindSetting(settings, name);
  if (value == nullptr) return "unset";
  return *value;
}

}  // namespace

const std::string* FindSetting(const Settings& settings, std::string_view name) {
  const auto found = std::find_if(settings.begin(), settings.end(),
                                  [&](const Setting& setting) { return setting.name == name; });
  return found != settings.end() ? &found->value : nullptr;
}

uint64_t HashOf(const Settings& settings) {
  uint64_t hash = 0;
  for (const auto& [name, value] : settings)
    hash = Mix(hash, Mix(HashBytes(name), HashBytes(value)));
  return hash;
}

std::optional<std::string> FirstDifference(const Settings& given, const Settings& expected) {
  for (const Settings* side : {&given, &expected}) {
    for (const Setting& setting : *side) {
      const std::string_view has = ValueOf(given, setting.name);
      const std::string_view wanted = ValueOf(expected, setting.name);
      if (has != wanted) return fmt::format("{} is {}, not {}", setting.name, has, wanted);
    }
  }
  return std::nullopt;
}

}  // namespace rowhouse
