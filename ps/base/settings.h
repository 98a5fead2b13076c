// Named values as text: what processes compare when they meet.
#ifndef PS_BASE_SETTINGS_H_
#define PS_BASE_SETTINGS_H_

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rowhouse {

struct Setting {
  std::string name;
  std::string value;

  bool operator==(const Setting&) const = default;
};

using Settings = std::vector<Setting>;

// The setting's value, or null.
const std::string* FindSetting(const Settings& settings, std::string_view name);

// Its value as a number, or `absent`.
template <typename Number>
Number NumberOf(const Settings& settings, std::string_view name, Number absent = 0) {
  const std::string* text = FindSetting(settings, name);
  return text != nullptr ? static_cast<Number>(std::strtod(text->c_str(), nullptr)) : absent;
}

// Replaces its value, or adds it.
void SetSetting(Settings& settings, const Setting& setting);

// Whether the name is in a space-separated list.
bool IsListed(std::string_view name, std::string_view list);

uint64_t HashOf(const Settings& settings);

// The settings that differ, or that only one side has, each as in "width is 12, not 10", where
// `expected` has the 10.
std::vector<std::string> Differences(const Settings& given, const Settings& expected);
std::optional<std::string> FirstDifference(const Settings& given, const Settings& expected);

}  // namespace rowhouse

#endif  // PS_BASE_SETTINGS_H_
