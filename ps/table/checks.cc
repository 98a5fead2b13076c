#include "ps/table/checks.h"

#include <cmath>

#include "ps/base/fail.h"
#include "ps/table/vector_math.h"

namespace rowhouse {

void CheckSpec(const TableSpec& spec) {
  const auto require = [&](bool holds, std::string_view field, auto value, std::string_view rule) {
    if (holds) return;
    Fail<InputError>("table {}: {} is {}; it must be {}", Quote(spec.name), field, value, rule);
  };
  const auto within = [&](std::string_view field, uint64_t value, uint64_t most) {
    require(value >= 1 && value <= most, field, value, fmt::format("from 1 to {}", most));
  };
  const auto not_negative = [&](std::string_view field, float value) {
    require(std::isfinite(value) && value >= 0, field, value, "finite and not negative");
  };
  within("the name's length", spec.name.size(), kLongestName);
  within("width", spec.width, kWidestRow);
  if (spec.kind == TableKind::kDense) within("rows", spec.rows, kMostDenseRows);
  const Initializer& first = spec.initializer;
  require(std::isfinite(first.mean), "initializer.mean", first.mean, "finite");
  not_negative("initializer.spread", first.spread);
  const Optimizer& optimizer = spec.optimizer;
  not_negative("optimizer.rate", optimizer.rate);
  require(std::isnormal(optimizer.epsilon) && optimizer.epsilon > 0, "optimizer.epsilon",
          optimizer.epsilon, "above 0");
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

void CheckFinite(const TableSpec& spec, std::span<const float> values) {
  if (AllFinite(values)) return;
  Fail<NotFiniteError>("table {}: a push holds NaN or infinity, and was refused", Quote(spec.name));
}

}  // namespace rowhouse
