#ifndef PS_SERVER_COMBINER_H_
#define PS_SERVER_COMBINER_H_

#include <span>
#include <vector>

#include "ps/table/key_set.h"
#include "ps/table/table.h"

namespace rowhouse {

// A checked piece of a push. Its spans point into a message, or into itself: move it, never
// copy it.
struct Piece {
  Table* table = nullptr;
  Selection rows;
  std::span<const float> values;
  Action action = Action::kOptimize;
  bool ends_step = false;
  // Holds the values if they came in 16 bits.
  Floats widened{};
  // If there are any, the values are for these elements of the table, all within `rows`.
  std::span<const uint32_t> indices{};
  // If there are any, they go with assigned values.
  std::span<const float> states{};
  bool erases = false;
};

// What one member of a group sent for a step.
struct Contribution {
  float weight = 0;
  std::span<const Piece> pieces;
};

// Applies the weighted mean of a group's pushes as one step of each table that they name. Sums are
// taken element by element in member order, so the result is the same however the pushes were cut
// and whenever they came.
class Combiner {
 public:
  // Throws InputError, and changes nothing, if the members disagree on a table's action.
  // With a `unit`, the values are masked words of dense tables, and what is applied is their sum
  // modulo 2^32, as a signed number of units.
  void Apply(std::span<const Contribution> contributions, double unit = 0);

 private:
  struct Term {
    float factor;
    const Piece* piece;
  };

  void ApplyTerms(Table& table, std::span<const Term> terms, double unit);
  static RowRange RangeOf(std::span<const Term> terms);
  Selection SumMasked(size_t width, std::span<const Term> terms, double unit);
  Selection SumDense(size_t width, std::span<const Term> terms);
  Selection SumSparse(size_t width, std::span<const Term> terms);

  KeySet keys_;
  std::vector<uint32_t> indices_;
  Floats sums_;
  std::vector<uint32_t> words_;
};

}  // namespace rowhouse

#endif  // PS_SERVER_COMBINER_H_
