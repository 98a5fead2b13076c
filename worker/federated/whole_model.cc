#include "worker/federated/whole_model.h"

#include <algorithm>
#include <numeric>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

class WholeComputation final : public Computation {
 public:
  explicit WholeComputation(const Model& inner)
      : tables_(inner.Tables()), inner_(inner.NewComputation()), rows_(tables_.size()) {}

  void Prepare(std::span<const Example> batch) override { inner_->Prepare(batch); }
  std::span<const Key> Keys(size_t /*table*/) const override { return {}; }

  Score Run(std::span<const TableView> parameters, std::span<Gradient> gradients) override {
    views_.assign(parameters.begin(), parameters.end());
    for (size_t t = 0; t < tables_.size(); ++t) {
      if (tables_[t].kind == TableKind::kDense) continue;
      rows_[t].clear();
      for (const Key key : inner_->Keys(t))
        rows_[t].push_back(&parameters[t].dense[key * tables_[t].width]);
      views_[t] = {.rows = rows_[t]};
    }
    const Score score = inner_->Run(views_, gradients);
    for (size_t t = 0; t < tables_.size(); ++t) {
      if (tables_[t].kind == TableKind::kSparse) SortRows(gradients[t], tables_[t].width);
    }
    return score;
  }

 private:
  void SortRows(Gradient& gradient, size_t width) {
    order_.resize(gradient.keys.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, [&](size_t i) { return gradient.keys[i]; });
    sorted_.keys.clear();
    sorted_.values.resize(gradient.values.size());
    for (const size_t i : order_) {
      std::copy_n(&gradient.values[i * width], width, &sorted_.values[sorted_.keys.size() * width]);
      sorted_.keys.push_back(gradient.keys[i]);
    }
    std::swap(gradient, sorted_);
  }

  const std::vector<TableSpec>& tables_;
  std::unique_ptr<Computation> inner_;
  std::vector<std::vector<const float*>> rows_;
  std::vector<TableView> views_;
  std::vector<size_t> order_;
  Gradient sorted_;
};

}  // namespace

WholeModel::WholeModel(const Model& inner) : inner_(inner), tables_(inner.Tables()) {
  for (TableSpec& table : tables_) {
    if (table.rows == 0) {
      Fail<InputError>(
          "table {} is keyed by hashes, so it cannot travel whole, and its keys would "
          "reveal words; give $ngrams=1",
          Quote(table.name));
    }
    table.kind = TableKind::kDense;
  }
}

std::unique_ptr<Computation> WholeModel::NewComputation() const {
  const bool same = std::ranges::count(inner_.Tables(), TableKind::kSparse, &TableSpec::kind) == 0;
  if (same) return inner_.NewComputation();
  return std::make_unique<WholeComputation>(inner_);
}

}  // namespace rowhouse
