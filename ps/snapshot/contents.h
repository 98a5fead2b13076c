// What a snapshot holds, as its file label.sst says.
#ifndef PS_SNAPSHOT_CONTENTS_H_
#define PS_SNAPSHOT_CONTENTS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ps/disk/cold_store.h"
#include "ps/disk/file_system.h"
#include "ps/plan/plan.h"
#include "ps/snapshot/label.h"
#include "ps/table/journal.h"
#include "ps/table/table.h"

namespace rowhouse {

inline constexpr std::string_view kLabelFile = "label.sst";
inline constexpr uint64_t kSnapshotFormat = 4;

// The records of one journal that a tier held. The layers' records replace them.
struct SavedColdRows {
  // Places in Contents::tables and in Table::journals.
  uint64_t table = 0;
  uint64_t journal = 0;
  uint64_t record_bytes = 0;
  // Oldest first. ReadContents gives them their paths.
  std::vector<ColdFile> files{};
};

struct SavedTable {
  TableSpec spec;
  TableClock clock{};
  uint64_t rows = 0;
  // If the learning rate is no longer that of the spec.
  std::optional<float> rate{};
};

// A file of chunks.
struct SavedLayer {
  uint64_t bytes = 0;
  uint64_t chunks = 0;
  uint64_t checksum = 0;
};

struct Contents {
  ShardId shard{};
  SnapshotLabel label{};
  std::vector<SavedTable> tables{};
  // Each holds the changes since the one before it.
  std::vector<SavedLayer> layers{};
  uint64_t format = kSnapshotFormat;
  std::vector<SavedColdRows> cold{};

  // How a table with that saved clock takes this snapshot's chunks, if its own is `now`.
  Intake IntakeFor(const SavedTable& table, TableClock now) const;
};

std::string LayerFile(size_t layer);
std::string ColdFileName(uint64_t id);

// N, if the name is the prefix and then N, as in step_40.
std::optional<uint64_t> NumberIn(std::string_view name, std::string_view prefix);

void WriteContents(FileSystem files, const Path& snapshot, const Contents& contents);

// Throws InputError if the format is newer than this version's, and DamageError if the label is
// damaged or a file is not there with its size.
Contents ReadContents(FileSystem files, const Path& snapshot);

}  // namespace rowhouse

#endif  // PS_SNAPSHOT_CONTENTS_H_
