// What a process is told about its place. An empty variable counts as unset.
#ifndef TOOLS_ENGINE_ENVIRONMENT_H_
#define TOOLS_ENGINE_ENVIRONMENT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rowhouse {

// Empty if it is unset.
std::string Variable(const std::string& name);

// The first of the names that is set, or else the first.
std::string FirstSet(const std::vector<std::string>& names);

// These throw InputError if it is unset, or no such number.
std::string NeededVariable(const std::string& name);
uint32_t NumberVariable(const std::string& name);

// Nothing unless all of the text is digits, and they fit.
std::optional<uint32_t> WholeNumber(std::string_view text);

std::string HostName();

}  // namespace rowhouse

#endif  // TOOLS_ENGINE_ENVIRONMENT_H_
