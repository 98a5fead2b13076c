// What `inspect` shows of live servers.
#ifndef TOOLS_INSPECT_FRAME_H_
#define TOOLS_INSPECT_FRAME_H_

#include <optional>
#include <span>
#include <string>

#include "ps/wire/server_report.h"

namespace rowhouse {

// One server at rest: what it is, and its tables.
std::string ShowServer(const ServerReport& report, bool as_json);

// A server's latest two reports. Each is absent if it did not answer.
struct Sighting {
  std::string endpoint;
  std::optional<ServerReport> before{};
  std::optional<ServerReport> now{};
};

// Servers in motion: their rates and latencies between the two reports, and the tables and trainers
// of them all.
std::string ShowFrame(std::span<const Sighting> servers, bool as_json);

}  // namespace rowhouse

#endif  // TOOLS_INSPECT_FRAME_H_
