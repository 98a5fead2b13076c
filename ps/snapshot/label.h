#ifndef PS_SNAPSHOT_LABEL_H_
#define PS_SNAPSHOT_LABEL_H_

#include <cstdint>
#include <string>

#include "ps/base/settings.h"
#include "ps/log/position.h"

namespace rowhouse {

// What a snapshot holds besides its tables.
struct SnapshotLabel {
  uint64_t step = 0;
  // The same on all shards of one snapshot.
  uint64_t id = 0;
  // Empty for a standalone server.
  Settings job{};
  // Whatever else the process needs to go on: opaque, and up to some megabytes.
  std::string state{};
  // The same, for what was not kept in format 1. There it is empty.
  std::string appendix{};
  // Formats 1 and 2 have version 1, in which the state is fixed records instead of a FlatBuffer.
  uint32_t state_version = 2;
  // Where a standalone server's log goes on from it.
  LogPosition log{};

  bool operator==(const SnapshotLabel&) const = default;
};

}  // namespace rowhouse

#endif  // PS_SNAPSHOT_LABEL_H_
