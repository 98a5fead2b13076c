// Dealing one data set to clients, evenly or skewed by label. docs/federated.md defines the kinds.
//
// Under every kind each row goes to one client, and of n rows each client gets n / clients, the
// first n % clients one more. A client's rows keep their order. All depends only on the labels, the
// options and the number of clients.
#ifndef WORKER_DATA_PARTITION_H_
#define WORKER_DATA_PARTITION_H_

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "worker/data/row_cache.h"

namespace rowhouse {

enum class PartitionKind : uint8_t { kIid, kShards, kMixed, kSomeIid, kDirichlet };

// In the order of the kinds.
std::vector<std::string_view> PartitionNames();

struct PartitionOptions {
  static constexpr double kLeastAlpha = 1e-6;
  static constexpr double kMostAlpha = 1e9;

  PartitionKind kind = PartitionKind::kIid;
  uint64_t seed = 1;
  // At least 1. For kMixed and kSomeIid, the labels that a client has.
  uint32_t shards_per_client = 2;
  // From 0 to 100: of each client's rows for kMixed, of the clients for kSomeIid.
  double percent_iid = 50;
  double dirichlet_alpha = 0.5;
};

// Each client's row numbers. Throws InputError if there are more shards than rows.
std::vector<std::vector<uint64_t>> DealRows(std::span<const uint32_t> labels,
                                            const PartitionOptions& options, uint32_t clients);

// Each client's rows, dealt by their first tags. A part reserves only the memory that it fills.
std::vector<RowCache> SplitRows(const RowCache& rows, const PartitionOptions& options,
                                uint32_t clients);

// One of those parts.
RowCache PartOf(const RowCache& rows, const PartitionOptions& options, uint32_t clients,
                uint32_t client);

}  // namespace rowhouse

#endif  // WORKER_DATA_PARTITION_H_
