#ifndef PS_CLIENT_INSPECT_H_
#define PS_CLIENT_INSPECT_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "ps/base/clock.h"
#include "ps/base/settings.h"
#include "ps/wire/endpoint.h"
#include "ps/wire/keys.h"

namespace rowhouse {

// One server's part of everything.
struct ServerReport {
  struct Table {
    // As ToSettings gives it.
    Settings spec;
    uint64_t rows = 0;
    uint64_t bytes = 0;
    uint64_t step = 0;
  };

  uint32_t shard = 0;
  uint32_t shards = 0;
  uint32_t clients = 0;
  uint64_t not_finite_pushes = 0;
  // In the order of their names.
  std::vector<Table> tables{};
};

// Asks a server without joining it, so a job's server too. Throws TimeoutError if none answers,
// and InputError if it refuses the keys.
ServerReport InspectServer(const Endpoint& server, Duration timeout,
                           const std::optional<ClientKeys>& keys = {});

}  // namespace rowhouse

#endif  // PS_CLIENT_INSPECT_H_
