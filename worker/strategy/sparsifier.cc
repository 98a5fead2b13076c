#include "worker/strategy/sparsifier.h"

#include <algorithm>
#include <cmath>

#include "ps/table/checks.h"
#include "worker/strategy/own_momentum.h"
#include "worker/strategy/step_math.h"

namespace rowhouse {

Task Sparsifier::Declare(std::span<const TableSpec> tables) {
  tables_ = tables;
  velocities_ = StateTables(tables, "momentum");
  errors_ = StateTables(tables, "error");
  chosen_.resize(tables.size());
  co_await state_.Declare(velocities_);
  co_await state_.Declare(errors_);
}

void Sparsifier::Sparsify(std::span<Push> pushes, std::span<const TableView> weights) {
  std::vector<std::span<float>> errors(tables_.size());
  double size = 0;
  for (size_t t = 0; t < tables_.size(); ++t) {
    const TableSpec& table = tables_[t];
    if (table.holds_statistics) continue;
    // A NaN would stay in the error for ever, and never be sent to be refused.
    CheckFinite(table, pushes[t].values);
    errors[t] = state_.Edit(errors_[t]);
    Accelerate(MomentumOf(table), table.optimizer.weight_decay, pushes[t].values,
               weights[t].dense.data(), state_.Edit(velocities_[t]).data(), errors[t]);
    size += static_cast<double>(errors[t].size());
  }
  const auto& indices = top_k_.Choose(errors, std::max(1LL, std::llround(fraction_ * size)));
  for (size_t t = 0; t < tables_.size(); ++t) {
    if (tables_[t].holds_statistics) continue;
    const std::span<float> velocity = state_.Edit(velocities_[t]);
    chosen_[t].clear();
    for (const uint32_t place : indices[t]) {
      chosen_[t].push_back(std::exchange(errors[t][place], 0));
      velocity[place] = 0;
    }
    pushes[t].values = chosen_[t];
    pushes[t].indices = indices[t];
  }
}

}  // namespace rowhouse
