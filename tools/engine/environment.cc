#include "tools/engine/environment.h"

#include <unistd.h>

#include <array>
#include <charconv>
#include <climits>
#include <cstdlib>

#include "ps/base/fail.h"

namespace rowhouse {

std::string Variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

std::string FirstSet(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (!Variable(name).empty()) return name;
  }
  return names.front();
}

std::string NeededVariable(const std::string& name) {
  std::string value = Variable(name);
  if (value.empty()) {
    Fail<InputError>("--role=auto needs the variable {}; set it, or give another --role", name);
  }
  return value;
}

uint32_t NumberVariable(const std::string& name) {
  const std::string value = NeededVariable(name);
  const std::optional<uint32_t> number = WholeNumber(value);
  if (!number) Fail<InputError>("{} is {}; it must be a whole number", name, Quote(value));
  return *number;
}

std::optional<uint32_t> WholeNumber(std::string_view text) {
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

std::string HostName() {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  return host.data();
}

}  // namespace rowhouse
