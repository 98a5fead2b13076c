#ifndef PS_TABLE_TABLE_H_
#define PS_TABLE_TABLE_H_

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ps/base/floats.h"
#include "ps/base/workers.h"
#include "ps/table/change_sink.h"
#include "ps/table/spec.h"
#include "ps/table/tier_counts.h"
#include "ps/table/view.h"

namespace rowhouse {

class Journal;

// Consecutive rows of a dense table.
struct RowRange {
  uint64_t first = 0;
  uint64_t count = 0;

  bool operator==(const RowRange&) const = default;
};

// Some rows of a table: keys if it is sparse, a range if it is dense.
struct Selection {
  std::span<const Key> keys{};
  RowRange range{};

  uint64_t size() const { return keys.size() + range.count; }
};

// The keys of a sparse table, or every row of a dense one.
inline Selection SelectionOf(const TableSpec& table, std::span<const Key> keys) {
  return {keys, {0, table.kind == TableKind::kDense ? table.rows : 0}};
}

// Where Get writes. The last two may be null.
struct RowOutput {
  float* values = nullptr;
  uint8_t* found = nullptr;
  float* states = nullptr;
};

// What a view needs besides the table. The view lasts while this does, until the table changes.
struct ViewScratch {
  std::vector<const float*> rows;
  Floats values;

  // Makes room in `values` for consecutive rows, and returns the view of them.
  TableView HoldRows(size_t count, size_t width);
};

// A place in the order of a scan: by partition, then by KeyIndex::RankOf the key.
struct ScanCursor {
  uint32_t partition = 0;
  uint64_t rank = 0;
};

// How far a table has come. A push may arrive in several pieces, and counts once.
struct TableClock {
  // The pushes that optimised or added. Schedules and `max_age` count these.
  uint64_t steps = 0;
  // Those and the assignments, which `evict_when_full` must tell apart too.
  uint64_t pushes = 0;
};

// What a row of that table is stamped with at that time: the steps if it has a `max_age`, and then
// the pushes if it evicts when full.
inline std::array<uint32_t, 2> StampsAt(const Retention& retention, TableClock clock) {
  return {static_cast<uint32_t>(retention.max_age != 0 ? clock.steps : clock.pushes),
          static_cast<uint32_t>(clock.pushes)};
}

// A table, or one shard's part of it. Callers have checked what they pass, and call from
// one thread at a time.
class Table {
 public:
  explicit Table(TableSpec spec);
  virtual ~Table() = default;

  const TableSpec& spec() const { return spec_; }
  // The hash of its name.
  uint64_t id() const { return id_; }

  uint64_t step() const { return clock_.steps; }
  TableClock clock() const { return clock_; }
  // These two throw if eviction cannot read the tier. The clock moves on all the same.
  void FinishStep();
  void FinishAssignment();
  // For a restore, a replay, or a client that sets the step.
  void set_clock(TableClock clock) {
    clock_ = clock;
    if (sink_ != nullptr) sink_->Retimed(*this);
  }

  // The learning rate before its schedule. The spec keeps the one that was declared.
  float rate() const { return rate_; }
  void set_rate(float rate) {
    rate_ = rate;
    if (sink_ != nullptr) sink_->Retimed(*this);
  }

  // With a tier, starts to load what a pull or a push of these keys will need.
  virtual void Prefetch(std::span<const Key> /*keys*/, bool /*for_push*/) const {}
  // Nothing without a tier.
  virtual std::optional<TierCounts> tier_counts() const { return std::nullopt; }
  virtual bool has_tier() const { return false; }

  // Reading changes nothing: an absent row reads as its first value.
  virtual void Read(const Selection& rows, float* values) const = 0;
  virtual TableView View(const Selection& rows, ViewScratch& scratch) const = 0;
  // An absent row, and its state, are zeros.
  virtual void Get(const Selection& rows, const RowOutput& output) const = 0;

  // A key that comes twice is updated twice. Throws, and changes nothing, at a memory budget.
  virtual void Apply(const Selection& rows, const float* values, Action action) = 0;
  // Overwrites the optimiser's state of rows that have just been assigned.
  virtual void SetStates(const Selection& rows, const float* states) = 0;

  // Evicts down to the memory budget, as the end of a step does.
  virtual void Trim() {}
  // For how many rows a push would take new memory.
  virtual uint64_t NewRows(const Selection& /*rows*/) const { return 0; }

  // The rows that are held, and the memory that they take.
  virtual uint64_t rows() const = 0;
  virtual uint64_t bytes() const = 0;

  // From now on `total` includes this table's bytes, as of the last Recount, unless they are
  // those of a tier's cache.
  void CountIn(uint64_t& total) {
    total_bytes_ = &total;
    counted_bytes_ = 0;
    Recount();
  }
  // Apply does this itself. Call it after a journal has loaded records.
  void Recount();
  uint64_t counted_bytes() const { return counted_bytes_; }

  // Together they have all that the table holds. Snapshots depend on their order.
  virtual std::vector<Journal*> journals() = 0;

  // From now on it tells the sink, unless that is null, of every change.
  virtual void set_sink(ChangeSink* sink) { sink_ = sink; }
  // Makes a change that another table has told of. Throws Error if it does not fit.
  virtual void Replay(const RecordsTag& tag, std::string_view records) = 0;
  // Tells of the next piece of that journal's records, as they are now. Returns where to go on, if
  // there are more. For a dense table the rank counts its rows.
  virtual std::optional<ScanCursor> Copy(uint8_t journal, ScanCursor from,
                                         ChangeSink& to) const = 0;

 protected:
  ChangeSink* sink() const { return sink_; }
  void WriteFirstValue(Key key, float* row) const;

 private:
  virtual void BeforeStepEnds() {}
  void EvictAndAdvance(void (Table::*evict)(), uint64_t steps);

  TableSpec spec_;
  uint64_t id_;
  uint64_t seed_;
  ChangeSink* sink_ = nullptr;
  float rate_;
  TableClock clock_;
  uint64_t* total_bytes_ = nullptr;
  uint64_t counted_bytes_ = 0;
};

// For a caller that has caught AddressSpaceFull.
[[noreturn]] void FailForAddressSpace(const TableSpec& spec);

// The bytes of a row with its optimiser state.
uint64_t RowBytes(const TableSpec& spec);

}  // namespace rowhouse

#endif  // PS_TABLE_TABLE_H_
