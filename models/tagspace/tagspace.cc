#include "models/tagspace/tagspace.h"

#include <cmath>
#include <utility>

#include "models/tagspace/computations.h"

namespace rowhouse {

TagSpace::TagSpace(const TagSpaceConfig& config, const Optimizer& optimizer, uint64_t seed,
                   FromData data)
    : config_(config), data_(std::move(data)) {
  config.Validate();
  const auto matrix = [&](const char* name, TableKind kind, uint64_t rows, uint32_t width) {
    const auto spread = static_cast<float>(std::sqrt(6.0 / static_cast<double>(rows + width)));
    return TableSpec{name, kind, rows, width, {.spread = spread, .seed = seed}, optimizer};
  };
  const auto bias = [&](const char* name, uint32_t width) {
    return TableSpec{name, TableKind::kDense, 1, width, {}, optimizer};
  };
  const auto zeros = [&](const char* name, uint64_t rows) {
    return TableSpec{name, TableKind::kSparse, rows, config.emb_dim, {}, optimizer};
  };
  if (config.has_axes()) {
    tables_ = {zeros("text_emb", config.words), zeros("tag_bias", 1)};
  } else {
    tables_ = {matrix("text_emb", TableKind::kSparse, config.words, config.emb_dim),
               matrix("tag_emb", TableKind::kSparse, config.tags, config.emb_dim)};
  }
  if (config.subword_rows > 0) tables_.push_back(zeros("subword_emb", config.subword_rows));
  if (config.encoder == Encoder::kConv) {
    tables_.insert(
        tables_.end(),
        {matrix("conv_w", TableKind::kDense, config.hid_dim, config.win_size * config.emb_dim),
         bias("conv_b", config.hid_dim),
         matrix("fc_w", TableKind::kDense, config.emb_dim, config.hid_dim),
         bias("fc_b", config.emb_dim)});
  } else if (config.ngrams > 1) {
    // Most n-grams come once, and a row for each would only learn its text by heart. With axes,
    // rows are wide and passes few, so it pays to wait until such an n-gram cannot qualify.
    const uint32_t sightings = config.has_axes() ? 4 : 2;
    tables_.push_back({.name = "ngram_emb",
                       .width = config.emb_dim,
                       .optimizer = optimizer,
                       .retention = {.admit_after = sightings}});
  }
}

std::unique_ptr<Computation> TagSpace::NewComputation() const {
  std::unique_ptr<TagLoss> loss = NewLoss(config_, data_.tag_weights);
  if (config_.encoder == Encoder::kConv) return NewConvComputation(config_, std::move(loss));
  if (!config_.is_weighted()) return NewBagComputation(config_, std::move(loss));
  return NewWeightedBagComputation(config_, data_.subwords.get(), std::move(loss));
}

}  // namespace rowhouse
