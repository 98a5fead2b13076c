// The exact search of a sparse table for the rows that score highest with some queries.
//
// It goes in slices of a few milliseconds, between which the table may change. The caller keeps the
// best rows so far, and gives each slice the bar that a row must pass to be one of them.

#ifndef PS_TABLE_SEARCH_H_
#define PS_TABLE_SEARCH_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ps/table/sparse_table.h"

namespace rowhouse {

// The most queries in one search of that table.
size_t MostQueries(const TableSpec& spec);

struct SearchSlice {
  // A row for each. For the cosine they have length 1, or 0.
  std::span<const float> queries{};
  bool cosine = false;
  // For each query, the bar: a row passes with a higher score, or an equal one and no higher key.
  std::span<const float> bar_scores{};
  std::span<const Key> bar_keys{};
  ScanCursor from{};
};

// The rows that passed a bar, as three arrays of one size.
struct SearchHits {
  std::vector<uint32_t> queries{};
  std::vector<Key> keys{};
  std::vector<float> scores{};
  // Where the next slice starts, if there is one.
  std::optional<ScanCursor> rest{};
};

// Throws InputError if the slice does not fit the table.
SearchHits Search(const Table& table, const SearchSlice& slice);

}  // namespace rowhouse

#endif  // PS_TABLE_SEARCH_H_
