#include "worker/federated/privacy/private_model.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "models/shortcuts.h"
#include "ps/base/fail.h"
#include "ps/table/vector_math.h"
#include "worker/federated/privacy/gradient_math.h"

namespace rowhouse {
namespace {

class PrivateComputation final : public Computation {
 public:
  PrivateComputation(const Model& inner, double clip, double sigma, double expected_batch)
      : tables_(inner.Tables()),
        inner_(inner.NewComputation()),
        shortcut_(dynamic_cast<ClipsExamples*>(inner_.get())),
        clip_(static_cast<float>(clip)),
        deviation_(static_cast<float>(sigma * clip)),
        expected_batch_(expected_batch),
        of_example_(tables_.size()) {}

  void Prepare(std::span<const Example> batch) override {
    examples_.clear();
    std::ranges::copy_if(batch, std::back_inserter(examples_),
                         [](const Example& example) { return !example.tags.empty(); });
  }

  std::span<const Key> Keys(size_t /*table*/) const override { return {}; }

  Score Run(std::span<const TableView> parameters, std::span<Gradient> gradients) override {
    if (!SumAtOnce(parameters, gradients)) SumOneByOne(parameters, gradients);
    for (Gradient& gradient : gradients) {
      gradient.keys.clear();
      AddNoiseAndScale(deviation_, static_cast<float>(1 / expected_batch_), gradient.values);
    }
    return {.examples = static_cast<uint64_t>(std::llround(expected_batch_))};
  }

 private:
  size_t SizeOf(size_t table) const { return tables_[table].rows * tables_[table].width; }

  // Gives up on a sum that is not finite: passing it on would betray the example that spoiled it.
  bool SumAtOnce(std::span<const TableView> parameters, std::span<Gradient> sums) {
    if (shortcut_ == nullptr || examples_.empty()) return false;
    inner_->Prepare(examples_);
    shortcut_->RunClipped(parameters, clip_, sums);
    for (size_t t = 0; t < sums.size(); ++t) {
      if (sums[t].values.size() != SizeOf(t) || !AllFinite(sums[t].values)) return false;
    }
    return true;
  }

  void SumOneByOne(std::span<const TableView> parameters, std::span<Gradient> sums) {
    for (size_t t = 0; t < sums.size(); ++t) sums[t].values.assign(SizeOf(t), 0.0F);
    for (const Example& example : examples_) {
      inner_->Prepare({&example, 1});
      inner_->Run(parameters, of_example_);
      double squares = 0;
      for (const Gradient& gradient : of_example_) squares += SquaredLength(gradient.values);
      if (!std::isfinite(squares)) continue;
      const auto factor = static_cast<float>(clip_ / std::max<double>(clip_, std::sqrt(squares)));
      for (size_t t = 0; t < sums.size(); ++t) AddTable(t, factor, sums[t].values.data());
    }
  }

  void AddTable(size_t table, float factor, float* sum) {
    const auto& [keys, values] = of_example_[table];
    if (keys.empty() || values.empty()) return Accumulate(factor, values, sum);
    const size_t width = tables_[table].width;
    for (size_t i = 0; i < keys.size(); ++i) {
      Accumulate(factor, {&values[i * width], width}, sum + keys[i] * width);
    }
  }

  const std::vector<TableSpec>& tables_;
  std::unique_ptr<Computation> inner_;
  ClipsExamples* shortcut_;
  float clip_;
  float deviation_;
  double expected_batch_;
  std::vector<Example> examples_;
  std::vector<Gradient> of_example_;
};

}  // namespace

PrivateModel::PrivateModel(const Model& inner, double clip, double sigma, double expected_batch)
    : inner_(inner), clip_(clip), sigma_(sigma), expected_batch_(expected_batch) {
  // Within these, the squares that decide an example's clipping neither vanish nor overflow.
  if (!(clip >= 1e-9 && clip <= 1e9)) Fail<InputError>("$dp_clip is {}; give 1e-9 to 1e9", clip);
  if (!(sigma >= 0 && sigma <= 1e9)) Fail<InputError>("$dp_sigma is {}; give 0 to 1e9", sigma);
  if (!(expected_batch > 0 && std::isfinite(expected_batch))) {
    Fail<InputError>("the expected batch is {}; DP-SGD needs one above 0", expected_batch);
  }
  for (const TableSpec& table : inner.Tables()) {
    if (table.kind == TableKind::kDense) continue;
    Fail<InputError>(
        "table {} is sparse, and the rows that it pushes would reveal the data; DP-SGD needs dense "
        "tables",
        Quote(table.name));
  }
}

std::unique_ptr<Computation> PrivateModel::NewComputation() const {
  return std::make_unique<PrivateComputation>(inner_, clip_, sigma_, expected_batch_);
}

}  // namespace rowhouse
