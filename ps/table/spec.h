// Public. What a table is: its shape, its first values, how pushes change it and which rows it
// keeps. A table's step is one push that optimises or adds; steps count from 0.
//
// These are plain values, checked when the table is made. Name their fields, as in {.width = 16}:
// later releases may add fields, whose defaults change nothing.
#ifndef PS_TABLE_SPEC_H_
#define PS_TABLE_SPEC_H_

#include <cstdint>
#include <string>
#include <vector>

namespace rowhouse {

using Key = uint64_t;

// A row starts uniform in mean +- spread. The values depend only on the seed, the table's name and
// the row's key or number.
struct Initializer {
  float mean = 0;
  float spread = 0;
  uint64_t seed = 0;
};

// For weights w and gradient g. The states u, m, s and z start at zero.
enum class OptimizerKind : uint8_t {
  kSgd,             // w -= rate g
  kMomentum,        // u = momentum u + g; w -= rate u
  kAdagrad,         // s += g^2; w -= rate g / (sqrt(s) + epsilon)
  kRowwiseAdagrad,  // the same with one s for a row, which grows by the mean of g^2
  kAdam,            // with betas `momentum` and `beta2`, corrected for bias by the table's step
  kFtrl,            // FTRL-Proximal (McMahan et al., 2013), with `l1`, `l2` and `beta`
};

// Factors of the rate at step t.
struct Schedule {
  // (t + 1) / warmup_steps, until that is 1.
  uint64_t warmup_steps = 0;
  // A tenth from each of these steps on.
  std::vector<uint64_t> drop_steps{};
  // Unless it is 0: 1 - t / decay_steps, until that is 0.
  uint64_t decay_steps = 0;
};

// Only rows that are pushed change: nothing decays or drifts in between.
struct Optimizer {
  OptimizerKind kind = OptimizerKind::kSgd;
  float rate = 0.01F;
  float epsilon = 1e-6F;
  float momentum = 0.9F;
  float beta2 = 0.999F;
  // Unless it is 0, a row's gradient is first scaled down to this Euclidean length at most.
  float clip = 0;
  // Then g += weight_decay w.
  float weight_decay = 0;
  Schedule schedule{};
  // For FTRL: its two penalties, and what is added to sqrt(s) in the divisor of the rate.
  float l1 = 0;
  float l2 = 0;
  float beta = 1;
};

// What a push does with its values.
enum class Action : uint8_t {
  kOptimize,  // they are gradients for the table's optimiser
  kAdd,
  kAssign,
};

// Values beyond a 16-bit format's range become its largest.
enum class Precision : uint8_t { kFloat32, kFloat16, kBfloat16 };

// Which rows a sparse table keeps. An evicted row is as if it had never been pushed.
struct Retention {
  // A key gets a row with its gradient of this number; those before it are only counted. With more
  // than 1, a key without a row reads as zeros. Adding and assigning make the row at once.
  uint32_t admit_after = 1;
  // Unless it is 0, a row that this many steps have not pushed is evicted within a quarter as many.
  uint32_t max_age = 0;
  // Unless it is 0, the bytes that the table may take on all servers together. They are shared
  // equally among partitions of the keys, and each partition is full by itself.
  uint64_t memory_budget = 0;
  // At the budget, evict the rows that were pushed longest ago, rather than refuse the push.
  bool evict_when_full = false;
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
  // These are for sparse tables. 16-bit rows are rounded at random, so that small updates add up;
  // the optimiser's state stays 32-bit.
  Precision precision = Precision::kFloat32;
  Retention retention{};
  // For a Model's tables; servers ignore it. The table follows the data rather than the loss, as
  // batch norm's running means do: it keeps the optimiser that the model gave it, without a
  // schedule, and is only ever averaged.
  bool holds_statistics = false;
};

}  // namespace rowhouse

#endif  // PS_TABLE_SPEC_H_
