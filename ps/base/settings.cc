#include "ps/base/settings.h"

#include <fmt/format.h>

#include <algorithm>

#include "ps/base/hash.h"

namespace rowhouse {
namespace {

std::string_view TextOf(const std::string* value) {
  if (value == nullptr) return "unset";
  if (value->empty()) return "empty";
  return *value;
}

}  // namespace

const std::string* FindSetting(const Settings& settings, std::string_view name) {
  const auto found = std::find_if(settings.begin(), settings.end(),
                                  [&](const Setting& setting) { return setting.name == name; });
  return found != settings.end() ? &found->value : nullptr;
}

void SetSetting(Settings& settings, const Setting& setting) {
  const auto found = std::ranges::find(settings, setting.name, &Setting::name);
  (found != settings.end() ? *found : settings.emplace_back()) = setting;
}

bool IsListed(std::string_view name, std::string_view list) {
  return fmt::format(" {} ", list).find(fmt::format(" {} ", name)) != std::string::npos;
}

uint64_t HashOf(const Settings& settings) {
  uint64_t hash = 0;
  for (const auto& [name, value] : settings)
    hash = Mix(hash, Mix(HashBytes(name), HashBytes(value)));
  return hash;
}

std::vector<std::string> Differences(const Settings& given, const Settings& expected) {
  std::vector<std::string> differences;
  const auto compare = [&](const std::string& name) {
    const std::string* has = FindSetting(given, name);
    const std::string* wanted = FindSetting(expected, name);
    if (has != nullptr && wanted != nullptr && *has == *wanted) return;
    differences.push_back(fmt::format("{} is {}, not {}", name, TextOf(has), TextOf(wanted)));
  };
  for (const Setting& setting : given) compare(setting.name);
  for (const Setting& setting : expected) {
    if (FindSetting(given, setting.name) == nullptr) compare(setting.name);
  }
  return differences;
}

std::optional<std::string> FirstDifference(const Settings& given, const Settings& expected) {
  const std::vector<std::string> all = Differences(given, expected);
  return all.empty() ? std::nullopt : std::optional(all.front());
}

}  // namespace rowhouse
