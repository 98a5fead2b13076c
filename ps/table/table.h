#ifndef PS_TABLE_TABLE_H_
#define PS_TABLE_TABLE_H_

#include <cstdint>
#include <span>
#include <vector>

#include "ps/base/floats.h"
#include "ps/base/workers.h"
#include "ps/table/spec.h"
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

// What a view needs besides the table. The view lasts while this does, until the table changes.
struct ViewScratch {
  std::vector<const float*> rows;
  Floats values;

  // Makes room in `values` for consecutive rows, and returns the view of them.
  TableView HoldRows(size_t count, size_t width);
};

// A table, or one shard's part of it, in memory. Callers have checked what they pass, and call from
// one thread at a time.
class Table {
 public:
  explicit Table(TableSpec spec);
  virtual ~Table() = default;

  const TableSpec& spec() const { return spec_; }

  // The number of finished steps. A step is one push, which may come in several pieces.
  uint64_t step() const { return step_; }
  void FinishStep() {
    BeforeStepEnds();
    ++step_;
  }
  // For a table that is being restored.
  void set_step(uint64_t step) { step_ = step; }

  // Reading changes nothing: an absent row reads as its first value.
  virtual void Read(const Selection& rows, float* values) const = 0;
  virtual TableView View(const Selection& rows, ViewScratch& scratch) const = 0;

  // A key that comes twice is updated twice. Throws, and changes nothing, at a memory budget.
  virtual void Apply(const Selection& rows, const float* values, Action action) = 0;

  // Evicts down to the memory budget, as the end of a step does.
  virtual void Trim() {}
  // For how many rows a push would take new memory.
  virtual uint64_t NewRows(const Selection& /*rows*/) const { return 0; }

  // The rows that are held, and the memory that they take.
  virtual uint64_t rows() const = 0;
  virtual uint64_t bytes() const = 0;

  // Together they have all that the table holds. Snapshots depend on their order.
  virtual std::vector<Journal*> journals() = 0;

 protected:
  void WriteFirstValue(Key key, float* row) const;

 private:
  virtual void BeforeStepEnds() {}

  TableSpec spec_;
  uint64_t seed_;
  uint64_t step_ = 0;
};

// The bytes of a row with its optimiser state.
uint64_t RowBytes(const TableSpec& spec);

}  // namespace rowhouse

#endif  // PS_TABLE_TABLE_H_
