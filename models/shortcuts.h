// What a Computation may also implement, where it knows a quicker way than the general one.
#ifndef MODELS_SHORTCUTS_H_
#define MODELS_SHORTCUTS_H_

#include <span>

#include "models/model.h"

namespace rowhouse {

// For a model whose tables are all dense.
class Tests {
 public:
  virtual ~Tests() = default;

  // The prepared batch's score as a saved model would have it, without gradients.
  virtual Score Test(std::span<const TableView> parameters) = 0;
};

class ClipsExamples {
 public:
  virtual ~ClipsExamples() = default;

  // As Run, but gives the sum of the examples' own gradients, each first scaled down to a Euclidean
  // length of `clip` at most over all tables together. Every dense gradient is whole.
  virtual Score RunClipped(std::span<const TableView> parameters, float clip,
                           std::span<Gradient> gradients) = 0;
};

}  // namespace rowhouse

#endif  // MODELS_SHORTCUTS_H_
