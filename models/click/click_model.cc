#include "models/click/click_model.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>

#include "models/click/click_computation.h"
#include "models/click/click_math.h"
#include "ps/base/fail.h"

namespace rowhouse {

ClickModel::ClickModel(ClickConfig config, const Optimizer& optimizer, uint64_t seed)
    : config_(std::move(config)), fields_(config_.columns->fields()) {
  constexpr uint64_t kMostLayerWeights = 1 << 26;
  constexpr float kSpread = 0.04F;
  // Factors of the rate. Smoothing spreads a bin's step thin, and a layer sums over many inputs.
  constexpr float kBinRate = 3;
  constexpr float kLayerRate = 0.45F;
  for (const Column& column : config_.columns->all) {
    bins_ += column.bins();
    table_squares_ += (column.has_keys() ? 1.0F : 0.0F) + (column.has_number() ? 1.0F : 0.0F);
  }
  // Dense tables get no weight decay. It is for the features, most of which are rare.
  const auto add_dense = [&](const char* name, uint64_t rows, uint32_t width, Initializer first,
                             float rate) {
    first.seed = seed;
    tables_.push_back({name, TableKind::kDense, rows, width, first, optimizer});
    tables_.back().optimizer.rate = std::min(optimizer.rate * rate, FLT_MAX);
    tables_.back().optimizer.weight_decay = 0;
  };
  const float share = config_.columns->positive_share;
  add_dense("bias", 1, 1, {.mean = std::log(share / (1 - share))}, kLayerRate);
  if (bins_ > 0) add_dense("bins", bins_, config_.width(), {.spread = kSpread}, kBinRate);
  if (config_.hidden > 0) {
    const std::array<uint64_t, 4> sizes = {fields_ * config_.width(), config_.hidden,
                                           (config_.hidden + 1) / 2, 1};
    if (std::max(sizes[0], sizes[2]) * sizes[1] > kMostLayerWeights) {
      Fail<InputError>(
          "a layer for {} fields would have over {} weights; lower $hid_dim or $emb_dim", fields_,
          kMostLayerWeights);
    }
    for (size_t layer = 0; const char* name : {"hidden_1", "hidden_2", "output"}) {
      const float spread = 3 / std::sqrt(static_cast<float>(sizes[layer]));
      add_dense(name, sizes[layer] + 1, sizes[layer + 1], {.spread = spread}, kLayerRate);
      ++layer;
    }
  }
  tables_.push_back({.name = "features",
                     .width = config_.width(),
                     .initializer = {.spread = kSpread, .seed = seed},
                     .optimizer = optimizer,
                     .retention = {.admit_after = config_.admit_after}});
}

std::unique_ptr<Computation> ClickModel::NewComputation() const {
  return std::make_unique<ClickComputation>(*this);
}

void ClickModel::SmoothBins(const float* in, float* out) const {
  const size_t width = config_.width();
  // Saved models depend on these. The reach is a share of the column's bins.
  constexpr float kReach = 0.05F;
  constexpr float kOwn = 0.3F;
  constexpr float kShared = 2.2F;
  for (const Column& column : config_.columns->all) {
    if (!column.has_number()) continue;
    const size_t ordered = column.bins() - 1;
    const float reach = kReach * static_cast<float>(ordered);
    SmoothRows({kOwn, kShared / (1 + 2 * reach), reach / (1 + reach)}, in, ordered, width, out);
    // The bin of empty cells has no neighbours.
    std::copy_n(in + ordered * width, width, out + ordered * width);
    in += column.bins() * width;
    out += column.bins() * width;
  }
}

}  // namespace rowhouse
