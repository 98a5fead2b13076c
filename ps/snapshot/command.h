// How whoever coordinates snapshots talks to whoever holds tables, in one process or across two.
#ifndef PS_SNAPSHOT_COMMAND_H_
#define PS_SNAPSHOT_COMMAND_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ps/base/clock.h"
#include "ps/snapshot/label.h"
#include "ps/snapshot/options.h"

namespace rowhouse {

// When to take snapshots, and how many to keep. Zeros leave the choice to others.
struct SnapshotPace {
  uint64_t steps = 0;
  Duration interval{};
  uint32_t keep = 0;

  // This pace, with what it leaves open taken from the other.
  SnapshotPace Or(const SnapshotPace& other) const {
    SnapshotPace pace = steps != 0 || interval != Duration::zero() ? *this : other;
    pace.keep = keep != 0 ? keep : other.keep;
    return pace;
  }

  // After a snapshot at step `last`, taken `age` ago.
  bool Due(uint64_t last, Duration age, uint64_t step) const {
    if (steps != 0 && step / steps > last / steps) return true;
    return interval != Duration::zero() && age >= interval && step > last;
  }
};

inline constexpr SnapshotPace kDefaultSnapshotPace{.interval = std::chrono::seconds(60), .keep = 3};

inline constexpr std::string_view kCheckpointFolder = "checkpoints";

// What a process was told about snapshots. It takes none if the folder is empty.
struct SnapshotPlan {
  SnapshotOptions storage{};
  SnapshotPace pace{};
  // For a standalone server; if it is empty, kCheckpointFolder beside the process's own folder.
  Path checkpoint_dir{};
  // For a standalone server, whose log lies in the same folder.
  Durability durability = Durability::kNothing;

  bool enabled() const { return !storage.folder.empty(); }
};

// A command waits until the one before it has ended. A save or restore ends after the answer, so
// the next command tells how it went.
struct SnapshotCommand {
  enum class Kind : uint8_t { kList, kSave, kRestore };

  Kind kind = Kind::kList;
  // What to save, less the job; for a restore, only the step counts.
  SnapshotLabel label{};
  // If given, all other snapshots are deleted first.
  std::optional<std::vector<uint64_t>> keep{};
  // Asks for the whole of the newest label whose step is no later than `label.step`.
  bool reads_label = false;
  // The whole ones that `keep` leaves out are renamed instead, and stay until the user removes
  // them.
  bool sets_aside = false;

  static SnapshotCommand ReadLabel(uint64_t step = UINT64_MAX) {
    return {.label = {.step = step}, .reads_label = true};
  }
  bool only_lists() const { return kind == Kind::kList && !keep; }
};

// One process's snapshots when a command's turn came.
struct SnapshotList {
  // Newest first. They lack their state and appendix, and may lack their job.
  std::vector<SnapshotLabel> labels{};
  std::vector<std::string> damage{};
  // Of the command before.
  std::optional<std::string> failure{};
  SnapshotPace pace{};
  // What `reads_label` asked for, if there is one.
  std::optional<SnapshotLabel> read{};
};

}  // namespace rowhouse

#endif  // PS_SNAPSHOT_COMMAND_H_
