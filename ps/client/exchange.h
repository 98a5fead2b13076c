// One round trip to the servers: push, wait for a group, pull. Any part may be left out. Everything
// is borrowed, and must stay as it is until the exchange is over.
#ifndef PS_CLIENT_EXCHANGE_H_
#define PS_CLIENT_EXCHANGE_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ps/client/traffic.h"
#include "ps/table/spec.h"
#include "ps/wire/staging.h"

namespace rowhouse {

// A row of values for each key, or the whole of a dense table. With no values it still counts as
// one of the table's steps. Only within a process may keys name some rows of a dense table.
struct Push {
  const TableSpec* table = nullptr;
  std::span<const Key> keys{};
  std::span<const float> values{};
  Action action = Action::kOptimize;
  // For a dense table, in a rendezvous with a weight: the ascending elements that the values are
  // for. The others count as zero.
  std::span<const uint32_t> indices{};
  // With kAssign, and in 32 bits: the optimiser's state of each row.
  std::span<const float> states{};
  // The keys' rows are erased, so there are no values.
  bool erases = false;
};

// The row of each key, or the whole of a dense table.
struct Pull {
  const TableSpec* table = nullptr;
  std::span<const Key> keys{};
  std::span<float> values{};
  // As Client::Get: absent rows read as zeros, values travel in 32 bits, and the next two are
  // filled unless they are empty.
  bool gets = false;
  std::span<uint8_t> found{};
  std::span<float> states{};
};

struct Rendezvous {
  std::string group{};
  uint32_t size = 1;
  uint32_t member = 0;
  // How many rendezvous another member may be behind without holding this one up.
  uint32_t slack = 0;
  // If set, the members' pushes are applied once, as a mean in which this one has this weight.
  std::optional<float> weight{};
  // For the members that listen, who get each one's latest.
  std::string payload{};
  bool listens = false;
  // Which of its rendezvous this is, from 1, for a member that may have been restarted; 0 for the
  // next.
  uint64_t turn = 0;
  // Only takes the slot and listens, without arriving.
  bool peeks = false;
};

struct Exchange {
  std::vector<Push> pushes{};
  std::optional<Rendezvous> rendezvous{};
  std::vector<Pull> pulls{};
  Staging staging = Staging::kNone;
  // If set, only the server of that home hears of the pushes and the rendezvous. See AtHome.
  std::optional<uint32_t> home{};
  Level level = Level::kCluster;
  // Of pushed and pulled values, as they travel.
  Precision precision = Precision::kFloat32;
};

// Throws InputError if an array does not fit its table, and NotFiniteError if a push is not finite.
void CheckExchange(const Exchange& exchange);

// The rows that a pull or a push with values covers.
inline uint64_t RowsOf(const TableSpec& table, std::span<const Key> keys) {
  return table.kind == TableKind::kDense ? table.rows : keys.size();
}

}  // namespace rowhouse

#endif  // PS_CLIENT_EXCHANGE_H_
