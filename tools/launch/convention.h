// What a Rowhouse process and its supervisor tell each other.
#ifndef TOOLS_LAUNCH_CONVENTION_H_
#define TOOLS_LAUNCH_CONVENTION_H_

#include <string_view>

namespace rowhouse {

inline constexpr int kExitFailed = 1;
inline constexpr int kExitWrongInput = 2;

// Starts the one line on stderr that gives the cause.
inline constexpr std::string_view kErrorPrefix = "rowhouse: ";

}  // namespace rowhouse

#endif  // TOOLS_LAUNCH_CONVENTION_H_
