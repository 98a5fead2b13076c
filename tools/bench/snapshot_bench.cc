#include "tools/bench/snapshot_bench.h"

#include <unistd.h>

#include <algorithm>
#include <thread>

#include "ps/base/interrupt.h"
#include "ps/base/scratch_folder.h"
#include "ps/snapshot/snapshots.h"
#include "tools/bench/meter.h"

namespace rowhouse {
namespace {

// How often a pull and push arrive during a save: with 4,096 keys, two million keys a second.
constexpr Duration kRequestPeriod = std::chrono::milliseconds(2);

Time Now() { return SystemClock().Now(); }

class SnapshotBench {
 public:
  SnapshotBench(const SparseWork& work, Precision precision)
      : work_(work),
        spec_{.name = "bench", .width = work.dim, .precision = precision},
        stream_(work.keys, work.batch, work.distribution),
        values_(size_t{work.batch} * work.dim, 1) {}

  Figures Run() {
    PushEvery(1);
    const auto resident = static_cast<double>(ResidentBytes(getpid()));
    const double full_seconds = Save(0);
    // This one takes what the requests changed during the first.
    Save(1, /*serve=*/false);
    PushEvery(100);
    const double change_seconds = Save(2);
    const double growth = static_cast<double>(peak_resident_) / resident - 1;
    const double restore_seconds = Restore(0);
    const auto rows = static_cast<double>(work_.keys);
    return {{"full_save_seconds", full_seconds},
            {"full_save_rows_per_second", rows / full_seconds},
            {"restore_rows_per_second", rows / restore_seconds},
            {"one_percent_save_seconds", change_seconds},
            {"one_percent_share_of_full", change_seconds / full_seconds},
            {"requests_during_saves", requests_},
            {"longest_pause_ms", 1e3 * ToSeconds(longest_pause_)},
            {"memory_growth_percent", 100 * growth}};
  }

 private:
  void Push(std::span<const Key> keys) {
    Table& table = tables_.Declare(spec_, {});
    table.Read({keys}, values_.data());
    table.Apply({keys}, values_.data(), Action::kOptimize);
    table.FinishStep();
  }

  void PushEvery(uint64_t stride) {
    std::vector<Key> keys;
    for (uint64_t rank = 0; rank < work_.keys; keys.clear()) {
      ThrowIfInterrupted();
      for (; rank < work_.keys && keys.size() < work_.batch; rank += stride) {
        keys.push_back(KeyOfRank(rank));
      }
      Push(keys);
    }
  }

  // As a server's loop does. A pause runs from when a request is due until it has been served.
  double Save(uint64_t step, bool serve = true) {
    const Time start = Now();
    snapshots_.StartSave({.step = step});
    for (Time due = start; snapshots_.busy();) {
      ThrowIfInterrupted();
      if (serve && Now() >= due) {
        Push(stream_.Next());
        ++requests_;
        longest_pause_ = std::max(longest_pause_, Now() - due);
        due = std::max(due + kRequestPeriod, Now());
      }
      if (!snapshots_.Work()) std::this_thread::sleep_for(kRequestPeriod / 4);
      peak_resident_ = std::max(peak_resident_, ResidentBytes(getpid()));
    }
    return SecondsSince(start);
  }

  double Restore(uint64_t step) {
    const Time start = Now();
    snapshots_.StartRestore(step);
    snapshots_.Finish();
    return SecondsSince(start);
  }

  double SecondsSince(Time start) {
    if (const auto failure = snapshots_.TakeFailure()) throw Error(*failure);
    return ToSeconds(Now() - start);
  }

  SparseWork work_;
  TableSpec spec_;
  KeyStream stream_;
  Floats values_;
  ScratchFolder folder_;
  TableSet tables_{TableMemoryLimit()};
  Snapshots snapshots_{{folder_.path()}, {}, tables_};

  double requests_ = 0;
  Duration longest_pause_{};
  uint64_t peak_resident_ = 0;
};

}  // namespace

Figures BenchSnapshot(const SparseWork& work, Precision precision) {
  return SnapshotBench(work, precision).Run();
}

}  // namespace rowhouse
