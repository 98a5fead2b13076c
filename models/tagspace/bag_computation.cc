#include <algorithm>
#include <utility>

#include "models/tagspace/bag_math.h"
#include "models/tagspace/computations.h"
#include "models/tagspace/row_gradients.h"
#include "models/tagspace/tag_loss.h"
#include "models/tagspace/tagspace.h"
#include "models/tagspace/texts.h"

namespace rowhouse {
namespace {

// A text's vector is the mean of the rows of its words and n-grams. An n-gram that has no row yet
// reads as zeros, which changes no cosine.
class BagComputation : public Computation {
 public:
  BagComputation(const TagSpaceConfig& config, std::unique_ptr<TagLoss> loss)
      : config_(config),
        loss_(std::move(loss)),
        vector_(config.emb_dim),
        gradient_(config.emb_dim) {
    parts_.emplace_back().table = TagSpace::kTextEmb;
    if (config.ngrams > 1) parts_.emplace_back().table = TagSpace::NgramTableOf(config);
  }

  void Prepare(std::span<const Example> batch) override {
    parts_[0].texts.TakeWords(batch, config_);
    if (config_.ngrams > 1) parts_[1].texts.TakeNgrams(batch, config_);
    loss_->Draw(batch);
  }

  std::span<const Key> Keys(size_t table) const override {
    if (table == TagSpace::kTagEmb) return loss_->keys();
    return parts_[table == TagSpace::kTextEmb ? 0 : 1].texts.keys.keys();
  }

  Score Run(std::span<const TableView> parameters, std::span<Gradient> gradients) override {
    for (Part& part : parts_) {
      part.gradients.Reset(part.texts.keys.keys(), config_.emb_dim, gradients[part.table]);
    }
    loss_->Begin(parameters[TagSpace::kTagEmb].rows, gradients[TagSpace::kTagEmb]);
    Score score;
    for (size_t text = 0; text < parts_[0].texts.slots.size(); ++text) {
      std::fill(vector_.begin(), vector_.end(), 0.0F);
      for (const Part& part : parts_) {
        AddRows(parameters[part.table].rows, part.texts.slots[text], vector_);
      }
      // The loss sees only the direction, so the sum stands for the mean, and has the same
      // gradient.
      if (!loss_->Run(text, vector_.data(), score, gradient_.data())) continue;
      for (Part& part : parts_) {
        const Ids places = part.gradients.Places(part.texts.slots[text]);
        AddToRows(gradient_, places, gradients[part.table].values.data());
      }
    }
    return score;
  }

 private:
  // The words, or the n-grams.
  struct Part {
    size_t table;
    Texts texts;
    RowGradients gradients;
  };

  const TagSpaceConfig& config_;
  std::unique_ptr<TagLoss> loss_;
  std::vector<Part> parts_;
  Floats vector_;
  Floats gradient_;
};

}  // namespace

std::unique_ptr<Computation> NewBagComputation(const TagSpaceConfig& config,
                                               std::unique_ptr<TagLoss> loss) {
  return std::make_unique<BagComputation>(config, std::move(loss));
}

}  // namespace rowhouse
