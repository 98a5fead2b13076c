#ifndef TOOLS_INSPECT_PROBE_H_
#define TOOLS_INSPECT_PROBE_H_

#include <optional>

#include "ps/client/inspect.h"

namespace rowhouse {

// Asks one live server for reports.
class Probe {
 public:
  Probe(Endpoint server, Duration timeout, std::optional<ClientKeys> keys)
      : server_(std::move(server)), timeout_(timeout), keys_(std::move(keys)) {}

  const Endpoint& server() const { return server_; }

  // Throws as InspectServer does.
  ServerReport Ask();

 private:
  Endpoint server_;
  Duration timeout_;
  std::optional<ClientKeys> keys_;
  // A job's servers have a key each, and an address does not tell which.
  size_t likely_key_ = 0;
};

}  // namespace rowhouse

#endif  // TOOLS_INSPECT_PROBE_H_
