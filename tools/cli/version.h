// The release's number, written nowhere else: the package takes it from `rowhouse --version`.
#ifndef TOOLS_CLI_VERSION_H_
#define TOOLS_CLI_VERSION_H_

#include <string_view>

namespace rowhouse {

inline constexpr std::string_view kVersion = "1.0.0";

}  // namespace rowhouse

#endif  // TOOLS_CLI_VERSION_H_
