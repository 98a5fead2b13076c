#include "ps/table/checks.h"

#include <algorithm>
#include <cmath>

#include "ps/base/fail.h"
#include "ps/table/spec_text.h"
#include "ps/table/update.h"
#include "ps/table/vector_math.h"

namespace rowhouse {

namespace {

// Checks the fields of one table.
class Rules {
 public:
  explicit Rules(const std::string& table) : table_(table) {}

  template <typename Value>
  void Require(bool holds, std::string_view field, Value value, std::string_view rule) const {
    if (holds) return;
    Fail<InputError>("table {}: {} is {}; it must be {}", Quote(table_), field, value, rule);
  }

  void Within(std::string_view field, uint64_t value, uint64_t least, uint64_t most) const {
    Require(value >= least && value <= most, field, value,
            fmt::format("from {} to {}", least, most));
  }

  void NotNegative(std::string_view field, float value) const {
    Require(std::isfinite(value) && value >= 0, field, value, "finite and not negative");
  }

  void Fraction(std::string_view field, float value) const {
    Require(value >= 0 && value < 1, field, value, "at least 0 and below 1");
  }

 private:
  const std::string& table_;
};

void CheckOptimizer(const Rules& rules, const Optimizer& optimizer) {
  rules.Within("optimizer", static_cast<uint64_t>(optimizer.kind), 0,
               ValueNames<OptimizerKind>().size() - 1);
  rules.NotNegative("optimizer.rate", optimizer.rate);
  rules.Require(optimizer.epsilon >= 1e-30F && std::isfinite(optimizer.epsilon),
                "optimizer.epsilon", optimizer.epsilon, "finite and at least 1e-30");
  rules.Fraction("optimizer.momentum", optimizer.momentum);
  rules.Fraction("optimizer.beta2", optimizer.beta2);
  rules.NotNegative("optimizer.clip", optimizer.clip);
  rules.NotNegative("optimizer.weight_decay", optimizer.weight_decay);
  rules.NotNegative("optimizer.l1", optimizer.l1);
  rules.NotNegative("optimizer.l2", optimizer.l2);
  rules.NotNegative("optimizer.beta", optimizer.beta);
  rules.Within("the number of drop_steps", optimizer.schedule.drop_steps.size(), 0, kMostDrops);
}

void CheckRetention(const Rules& rules, const Retention& retention, bool sparse) {
  // Counts are kept as floats, and ages in 32 bits.
  rules.Within("retention.admit_after", retention.admit_after, 1, sparse ? 1 << 24 : 1);
  rules.Within("retention.max_age", retention.max_age, 0, sparse ? 1U << 31 : 0);
  rules.Within("retention.memory_budget", retention.memory_budget, 0, sparse ? UINT64_MAX : 0);
  rules.Require(!retention.evict_when_full || retention.memory_budget != 0,
                "retention.memory_budget", 0, "set for evict_when_full");
}

}  // namespace

void CheckSpec(const TableSpec& spec) {
  const Rules rules(spec.name);
  const bool sparse = spec.kind == TableKind::kSparse;
  rules.Within("the name's length", spec.name.size(), 1, kLongestName);
  rules.Within("width", spec.width, 1, kWidestRow);
  if (!sparse) rules.Within("rows", spec.rows, 1, kMostDenseRows);
  const Precision coarsest = sparse ? Precision::kBfloat16 : Precision::kFloat32;
  rules.Require(spec.precision <= coarsest, "precision", "not 32-bit", "that for a dense table");
  const Initializer& first = spec.initializer;
  rules.Require(std::isfinite(first.mean), "initializer.mean", first.mean, "finite");
  rules.NotNegative("initializer.spread", first.spread);
  CheckOptimizer(rules, spec.optimizer);
  CheckRetention(rules, spec.retention, sparse);
}

void CheckChange(const TableSpec& spec, uint64_t rows, const TableChange& change) {
  const Rules rules(spec.name);
  rules.Within("the kind of change", static_cast<uint64_t>(change.kind), 0,
               static_cast<uint64_t>(TableChange::Kind::kSetStep));
  rules.NotNegative("the learning rate", change.rate);
  rules.Within("the step", change.step, 0, INT64_MAX);
  if (change.kind != TableChange::Kind::kSetStep || spec.retention.max_age == 0 || rows == 0)
    return;
  Fail<InputError>("table {}: the ages of its rows count steps, so set the step while it is empty",
                   Quote(spec.name));
}

void CheckSparse(const TableSpec& spec, std::string_view verb) {
  if (spec.kind == TableKind::kSparse) return;
  Fail<InputError>("table {} is dense, so its rows cannot be {}; pull or push it whole",
                   Quote(spec.name), verb);
}

void CheckStateCount(const TableSpec& spec, uint64_t rows, uint64_t floats) {
  if (floats == rows * StateFloats(spec)) return;
  Fail<InputError>(
      "table {}: {} floats do not make the optimiser's state of {} rows, which has {} each",
      Quote(spec.name), floats, rows, StateFloats(spec));
}

void CheckStates(const TableSpec& spec, uint64_t rows, std::span<const float> states) {
  CheckStateCount(spec, rows, states.size());
  CheckFinite(spec, states);
  const size_t width = StateFloats(spec);
  for (size_t end = width; end <= states.size() && width > 0; end += width) {
    const std::span<const float> squares = states.first(end).last(SquareFloats(spec));
    if (std::ranges::none_of(squares, [](float square) { return square < 0; })) continue;
    Fail<InputError>("table {}: the state of row {} has a negative sum of squares",
                     Quote(spec.name), end / width - 1);
  }
}

void CheckKeyCount(const TableSpec& spec, uint64_t keys) {
  if (keys < UINT32_MAX) return;
  Fail<InputError>("table {}: one call must have fewer than {} keys", Quote(spec.name), UINT32_MAX);
}

void CheckKeys(const TableSpec& spec, std::span<const Key> keys) {
  if (spec.kind == TableKind::kDense && !keys.empty()) {
    Fail<InputError>("table {} is dense, so it takes no keys", Quote(spec.name));
  }
  if (spec.rows == 0) return;
  for (const Key key : keys) {
    if (key < spec.rows) continue;
    Fail<InputError>("table {}: key {} is not below its {} rows", Quote(spec.name), key, spec.rows);
  }
}

void CheckValueCount(const TableSpec& spec, uint64_t rows, uint64_t values) {
  if (values % spec.width == 0 && values / spec.width == rows) return;
  Fail<InputError>("table {}: {} floats do not make {} rows of width {}", Quote(spec.name), values,
                   rows, spec.width);
}

void CheckIndices(const TableSpec& spec, std::span<const uint32_t> indices, uint64_t values) {
  const bool ascend = std::ranges::adjacent_find(indices, std::greater_equal()) == indices.end();
  if (spec.kind == TableKind::kDense && ascend && indices.size() == values &&
      indices.back() < spec.rows * spec.width)
    return;
  Fail<InputError>("table {}: indices must ascend within a dense table, with a value for each",
                   Quote(spec.name));
}

void CheckFinite(const TableSpec& spec, std::span<const float> values) {
  if (AllFinite(values)) return;
  Fail<NotFiniteError>("table {}: a push holds NaN or infinity, and was refused", Quote(spec.name));
}

void CheckPushed(const TableSpec& spec, Action action, std::span<const float> values) {
  constexpr float kLargestRoot = 1.8e19F;
  const Optimizer& optimizer = spec.optimizer;
  const bool squares = action == Action::kOptimize && SquareFloats(spec) > 0 &&
                       (optimizer.clip == 0 || optimizer.clip > kLargestRoot);
  if (AllWithin(values, squares ? kLargestRoot : FLT_MAX)) return;
  CheckFinite(spec, values);
  Fail<NotFiniteError>(
      "table {}: a gradient above {} has no finite square, and was refused; set a clip",
      Quote(spec.name), kLargestRoot);
}

}  // namespace rowhouse
