#ifndef WORKER_ROW_SORTER_H_
#define WORKER_ROW_SORTER_H_

#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "ps/base/floats.h"
#include "ps/base/temporary_file.h"
#include "ps/table/spec.h"

namespace rowhouse {

// Puts any number of rows into the order of their keys: sorted runs in a temporary file, and a
// merge.
class RowSorter {
 public:
  using Visitor = std::function<void(std::span<const Key> keys, std::span<const float> values)>;

  explicit RowSorter(size_t width, size_t run_bytes = 64 << 20);

  // No key may come twice.
  void Add(std::span<const Key> keys, std::span<const float> values);
  uint64_t rows() const { return rows_; }

  // After the last Add: visits all rows, some at a time, and once even if there are none. It may be
  // called again.
  void Visit(bool with_values, const Visitor& visit);

 private:
  // In the file, its keys and then their values.
  struct Run {
    uint64_t offset;
    uint64_t rows;
  };
  class RunReader;

  void VisitHeld(bool with_values, const Visitor& visit) const;
  void WriteRun();

  const size_t width_;
  const size_t run_rows_;
  const size_t piece_rows_;
  uint64_t rows_ = 0;
  // The rows that are in no run yet: each one's key, and its place among the values.
  std::vector<std::pair<Key, uint32_t>> held_;
  Floats values_;
  TemporaryFile file_;
  std::vector<Run> runs_;
};

}  // namespace rowhouse

#endif  // WORKER_ROW_SORTER_H_
