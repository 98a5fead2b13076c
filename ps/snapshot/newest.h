#ifndef PS_SNAPSHOT_NEWEST_H_
#define PS_SNAPSHOT_NEWEST_H_

#include <cstdint>
#include <optional>

#include "ps/base/clock.h"
#include "ps/base/disk.h"

namespace rowhouse {

struct NewestSnapshot {
  uint64_t step = 0;
  // Since its last file was written, which may have been by an earlier process.
  Duration age{};
};

// Of one process's folder. It opens no file and never throws, so any thread may ask at any time.
std::optional<NewestSnapshot> FindNewestSnapshot(const Path& folder);

}  // namespace rowhouse

#endif  // PS_SNAPSHOT_NEWEST_H_
