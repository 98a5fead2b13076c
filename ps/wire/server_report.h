#ifndef PS_WIRE_SERVER_REPORT_H_
#define PS_WIRE_SERVER_REPORT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ps/base/settings.h"
#include "ps/snapshot/newest.h"
#include "ps/table/tier_counts.h"
#include "ps/wire/histogram.h"

namespace rowhouse {

// One server's part of everything. What is counted is counted from the server's start.
struct ServerReport {
  struct Table {
    const std::string& name() const { return *FindSetting(spec, "name"); }

    // As ToSettings gives it.
    Settings spec;
    uint64_t rows = 0;
    uint64_t bytes = 0;
    uint64_t step = 0;
    uint64_t pulled_rows = 0;
    uint64_t pushed_rows = 0;
    float rate = 0;
    std::optional<TierCounts> tier{};
  };

  struct Trainer {
    uint64_t id = 0;
    // The rendezvous that it has reached: one for each step, and two at the end of a pass.
    uint64_t steps = 0;
    // How many more of them the foremost trainer has reached.
    uint64_t staleness = 0;
    Duration silence{};
  };

  uint32_t shard = 0;
  uint32_t shards = 0;
  uint32_t clients = 0;
  uint64_t not_finite_pushes = 0;
  // In the order of their names.
  std::vector<Table> tables{};
  // Those that are connected, in order. A scheduler and its participants are not among them.
  std::vector<Trainer> trainers{};

  Duration uptime{};
  uint64_t received_bytes = 0;
  uint64_t sent_bytes = 0;
  // The server's own work on each, without any wait for other clients.
  Histogram requests{};
  std::optional<NewestSnapshot> snapshot{};

  uint32_t followers = 0;
  // Empty unless it is a follower. The lag is the time since it last had all that the leader had.
  std::string leader{};
  Duration lag{};
};

}  // namespace rowhouse

#endif  // PS_WIRE_SERVER_REPORT_H_
