// Public. What a table is: its shape, its first values and how pushes change it.
#ifndef PS_TABLE_SPEC_H_
#define PS_TABLE_SPEC_H_

#include <cstdint>
#include <string>

namespace rowhouse {

using Key = uint64_t;

// A row starts uniform in mean +- spread. The values depend only on the seed, the table's name and
// the row's key or number.
struct Initializer {
  float mean = 0;
  float spread = 0;
  uint64_t seed = 0;
};

enum class OptimizerKind : uint8_t {
  kSgd,      // w -= rate g
  kAdagrad,  // s += g^2; w -= rate g / (sqrt(s) + epsilon)
};

struct Optimizer {
  OptimizerKind kind = OptimizerKind::kSgd;
  float rate = 0.01F;
  float epsilon = 1e-6F;
};

// What a push does with its values.
enum class Action : uint8_t {
  kOptimize,  // they are gradients for the table's optimiser
  kAdd,
  kAssign,
};

enum class TableKind : uint8_t {
  kDense,   // `rows` rows, pulled and pushed whole
  kSparse,  // rows found by key, each made when it is first pushed
};

struct TableSpec {
  std::string name{};
  TableKind kind = TableKind::kSparse;
  // For a sparse table, keys must be below this; 0 allows every 64-bit key.
  uint64_t rows = 0;
  // Floats in a row.
  uint32_t width = 1;
  Initializer initializer{};
  Optimizer optimizer{};
};

}  // namespace rowhouse

#endif  // PS_TABLE_SPEC_H_
