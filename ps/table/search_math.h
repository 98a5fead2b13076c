// The products of rows with queries, with the instruction set chosen at run time.

#ifndef PS_TABLE_SEARCH_MATH_H_
#define PS_TABLE_SEARCH_MATH_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "ps/base/floats.h"

namespace rowhouse {

// Queries, laid out so that one load has the same component of many.
struct QueryPanel {
  // Three of the widest vectors.
  static constexpr size_t kColumns = 48;

  // `queries` must outlive it.
  QueryPanel(std::span<const float> queries, size_t width, std::span<const float> bars);

  std::span<const float> queries;
  size_t width;
  size_t count;
  // Blocks of kColumns queries, each transposed. Empty if the queries are too few to gain by it.
  Floats blocks;
  // Padded to whole blocks with NaN, which no score reaches.
  Floats bars;
};

struct RowScore {
  uint32_t row;
  uint32_t query;
  float score;
};

// Appends the scores that reach their queries' bars. For the cosine, each is divided by the length
// of its row.
void ScoreRows(const QueryPanel& panel, std::span<const float* const> rows, bool cosine,
               std::vector<RowScore>& reached);

}  // namespace rowhouse

#endif  // PS_TABLE_SEARCH_MATH_H_
