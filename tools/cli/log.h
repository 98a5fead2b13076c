#ifndef TOOLS_CLI_LOG_H_
#define TOOLS_CLI_LOG_H_

#include <functional>
#include <string_view>

namespace rowhouse {

// Sends glog's lines, as "note: ..." or "warning: ...", to `print` alone. Call it once, first.
void RouteLog(std::function<void(std::string_view prefix, std::string_view text)> print);

// In one write, so that the lines of processes that share a terminal do not mingle.
void PrintLineToStderr(std::string_view prefix, std::string_view text);

}  // namespace rowhouse

#endif  // TOOLS_CLI_LOG_H_
