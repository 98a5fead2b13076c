#include "models/tagspace/cuda/cross_check.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <unordered_map>

#include "ps/base/fail.h"
#include "ps/base/random.h"
#include "ps/table/vector_math.h"

namespace rowhouse::cuda {
namespace {

// Rounding alone gives about a hundredth of the first, and a thousandth of the second.
constexpr double kLossTolerance = 1e-4;
constexpr double kGradientTolerance = 1e-2;

// A batch's parameters, out of the reach of racing threads.
class ParameterCopy {
 public:
  ParameterCopy(std::span<const TableView> parameters, std::span<const TableSpec> tables)
      : values_(tables.size()), rows_(tables.size()) {
    for (size_t t = 0; t < tables.size(); ++t) {
      const TableView& view = parameters[t];
      if (tables[t].kind == TableKind::kDense) {
        values_[t].assign(view.dense.begin(), view.dense.end());
        views_.push_back({.dense = values_[t]});
        continue;
      }
      const size_t width = tables[t].width;
      values_[t].resize(view.rows.size() * width);
      GatherRows(Precision::kFloat32, view.rows, width, values_[t].data());
      for (size_t i = 0; i < view.rows.size(); ++i) rows_[t].push_back(&values_[t][i * width]);
      views_.push_back({.rows = rows_[t]});
    }
  }

  std::span<const TableView> views() const { return views_; }

  // Changes each value by up to a hundredth.
  void Jitter(Random& random) {
    for (std::vector<float>& table : values_) {
      for (float& value : table) value *= 1 + random.Around(0.01F);
    }
  }

 private:
  std::vector<std::vector<float>> values_;
  std::vector<std::vector<const float*>> rows_;
  std::vector<TableView> views_;
};

// The Euclidean length of a - b. A row that one of them lacks is zero there.
double Distance(const Gradient& a, const Gradient& b, const TableSpec& table) {
  const size_t width = table.kind == TableKind::kDense ? table.rows * table.width : table.width;
  std::unordered_map<Key, std::vector<double>> rows;
  for (const auto& [gradient, sign] : {std::pair(&a, 1.0), std::pair(&b, -1.0)}) {
    for (size_t first = 0; first < gradient->values.size(); first += width) {
      std::vector<double>& row = rows[gradient->keys.empty() ? 0 : gradient->keys[first / width]];
      row.resize(width);
      for (size_t i = 0; i < width; ++i) row[i] += sign * gradient->values[first + i];
    }
  }
  double squares = 0;
  for (const auto& [key, row] : rows) {
    for (const double value : row) squares += value * value;
  }
  return std::sqrt(squares);
}

class CheckedComputation final : public Computation {
 public:
  CheckedComputation(std::unique_ptr<Computation> on_gpu, const TagSpace& on_cpu,
                     std::atomic<bool>& verified)
      : on_gpu_(std::move(on_gpu)), on_cpu_(on_cpu), verified_(verified) {}

  void Prepare(std::span<const Example> batch) override {
    batch_ = batch;
    on_gpu_->Prepare(batch);
  }

  std::span<const Key> Keys(size_t table) const override { return on_gpu_->Keys(table); }

  Score Run(std::span<const TableView> parameters, std::span<Gradient> gradients) override {
    if (!verified_) Check(parameters);
    return on_gpu_->Run(parameters, gradients);
  }

 private:
  // Where two windows or two tags all but tie, rounding picks the winner, and the gradients differ
  // rightly. Slightly other parameters end such a tie, but do not cure a fault.
  void Check(std::span<const TableView> parameters) {
    constexpr int kAttempts = 3;
    const std::unique_ptr<Computation> reference = on_cpu_.NewComputation();
    reference->Prepare(batch_);
    ParameterCopy copy(parameters, on_cpu_.Tables());
    Random random(1);
    for (int attempt = 1;; ++attempt) {
      const std::optional<std::string> mismatch = Compare(*reference, copy.views());
      if (!mismatch) return;
      if (attempt == kAttempts) {
        Fail(
            "the GPU and the CPU disagree on the first batch: {}; try another GPU or driver, or "
            "leave $use_cuda out",
            *mismatch);
      }
      copy.Jitter(random);
    }
  }

  std::optional<std::string> Compare(Computation& reference, std::span<const TableView> views) {
    const std::vector<TableSpec>& tables = on_cpu_.Tables();
    std::vector<Gradient> expected(tables.size());
    std::vector<Gradient> actual(tables.size());
    const auto examples = static_cast<double>(batch_.size());
    const double expected_loss = reference.Run(views, expected).loss / examples;
    const double loss = on_gpu_->Run(views, actual).loss / examples;
    // The trainer reports a diverged run as such.
    if (!std::isfinite(expected_loss) && !std::isfinite(loss)) return std::nullopt;
    if (!(std::abs(loss - expected_loss) <= kLossTolerance * (1 + expected_loss))) {
      return fmt::format("the loss is {:.6g} and {:.6g}", loss, expected_loss);
    }
    // A cosine of one component is 1 or -1, and its gradient is nothing but rounding.
    if (on_cpu_.config().emb_dim == 1) {
      verified_ = true;
      return std::nullopt;
    }
    std::vector<double> lengths(tables.size());
    for (size_t t = 0; t < tables.size(); ++t) lengths[t] = Distance(expected[t], {}, tables[t]);
    const double longest = std::ranges::max(lengths);
    for (size_t t = 0; t < tables.size(); ++t) {
      const double distance = Distance(actual[t], expected[t], tables[t]);
      // The other terms allow for a gradient whose parts cancel.
      if (distance <= kGradientTolerance * lengths[t] + 1e-5 * longest + 1e-5) continue;
      return fmt::format("the gradient for {} is off by {:.3g}, at a length of {:.3g}",
                         tables[t].name, distance, lengths[t]);
    }
    if (!expected[TagSpace::kFcB].values.empty()) verified_ = true;
    return std::nullopt;
  }

  std::unique_ptr<Computation> on_gpu_;
  const TagSpace& on_cpu_;
  std::atomic<bool>& verified_;
  std::span<const Example> batch_;
};

}  // namespace

std::unique_ptr<Computation> CrossChecked(std::unique_ptr<Computation> on_gpu,
                                          const TagSpace& on_cpu, std::atomic<bool>& verified) {
  return std::make_unique<CheckedComputation>(std::move(on_gpu), on_cpu, verified);
}

}  // namespace rowhouse::cuda
