#include "models/tagspace/tagspace.h"

#include <cmath>

#include "models/tagspace/computations.h"

namespace rowhouse {

TagSpace::TagSpace(const TagSpaceConfig& config, const Optimizer& optimizer, uint64_t seed)
    : config_(config) {
  config.Validate();
  const auto matrix = [&](const char* name, TableKind kind, uint64_t rows, uint32_t width) {
    const auto spread = static_cast<float>(std::sqrt(6.0 / static_cast<double>(rows + width)));
    return TableSpec{name, kind, rows, width, {.spread = spread, .seed = seed}, optimizer};
  };
  const auto bias = [&](const char* name, uint32_t width) {
    return TableSpec{name, TableKind::kDense, 1, width, {}, optimizer};
  };
  tables_ = {matrix("text_emb", TableKind::kSparse, config.words, config.emb_dim),
             matrix("tag_emb", TableKind::kSparse, config.tags, config.emb_dim)};
  if (config.encoder == Encoder::kConv) {
    tables_.insert(
        tables_.end(),
        {matrix("conv_w", TableKind::kDense, config.hid_dim, config.win_size * config.emb_dim),
         bias("conv_b", config.hid_dim),
         matrix("fc_w", TableKind::kDense, config.emb_dim, config.hid_dim),
         bias("fc_b", config.emb_dim)});
  } else if (config.ngrams > 1) {
    // Most n-grams come once, and a row for each would only learn its text by heart.
    constexpr uint32_t kNgramSightings = 2;
    tables_.push_back({.name = "ngram_emb",
                       .width = config.emb_dim,
                       .optimizer = optimizer,
                       .retention = {.admit_after = kNgramSightings}});
  }
}

std::unique_ptr<Computation> TagSpace::NewComputation() const {
  return config_.encoder == Encoder::kConv ? NewConvComputation(config_)
                                           : NewBagComputation(config_);
}

}  // namespace rowhouse
