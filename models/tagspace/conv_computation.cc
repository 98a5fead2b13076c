#include <algorithm>
#include <utility>

#include "models/tagspace/computations.h"
#include "models/tagspace/conv_computation_base.h"
#include "models/tagspace/conv_encoder.h"
#include "models/tagspace/row_gradients.h"
#include "models/tagspace/tag_loss.h"
#include "models/tagspace/tagspace.h"

namespace rowhouse {
namespace {

class ConvComputation : public ConvComputationBase {
 public:
  ConvComputation(const TagSpaceConfig& config, std::unique_ptr<TagLoss> loss)
      : ConvComputationBase(config, std::move(loss)),
        encoder_(config),
        vector_gradients_(ConvEncoder::kMostTexts * config.emb_dim) {}

  Score Run(std::span<const TableView> parameters, std::span<Gradient> gradients) override {
    const auto dense = [&](size_t table) { return parameters[table].dense.data(); };
    const auto emptied = [&](size_t table) -> Floats& {
      gradients[table].keys.clear();
      gradients[table].values.clear();
      return gradients[table].values;
    };
    const ConvEncoder::Weights weights{parameters[TagSpace::kTextEmb].rows, dense(TagSpace::kConvW),
                                       dense(TagSpace::kConvB), dense(TagSpace::kFcW),
                                       dense(TagSpace::kFcB)};
    const ConvEncoder::Gradients sums{word_gradients_, emptied(TagSpace::kConvW),
                                      emptied(TagSpace::kConvB), emptied(TagSpace::kFcW),
                                      emptied(TagSpace::kFcB)};
    word_gradients_.Reset(texts_.keys.keys(), config_.emb_dim, gradients[TagSpace::kTextEmb]);
    loss_->Begin(parameters[TagSpace::kTagEmb].rows, gradients[TagSpace::kTagEmb]);
    Score score;
    for (size_t first = 0; first < texts_.slots.size(); first += ConvEncoder::kMostTexts) {
      RunGroup(first, weights, sums, score);
    }
    return score;
  }

 private:
  void RunGroup(size_t first, const ConvEncoder::Weights& weights,
                const ConvEncoder::Gradients& sums, Score& score) {
    const size_t count = std::min(ConvEncoder::kMostTexts, texts_.slots.size() - first);
    group_.clear();
    for (size_t i = 0; i < count; ++i) group_.push_back(texts_.slots[first + i]);
    encoder_.Forward(weights, group_);
    active_.clear();
    for (size_t i = 0; i < count; ++i) {
      float* const gradient = &vector_gradients_[i * config_.emb_dim];
      if (loss_->Run(first + i, encoder_.vector(i), score, gradient)) active_.push_back(i);
    }
    encoder_.Backward(active_, vector_gradients_.data(), sums);
  }

  ConvEncoder encoder_;
  RowGradients word_gradients_;
  // The texts that the encoder holds, those among them that have a gradient, and that gradient.
  std::vector<Ids> group_;
  std::vector<uint32_t> active_;
  Floats vector_gradients_;
};

}  // namespace

std::unique_ptr<Computation> NewConvComputation(const TagSpaceConfig& config,
                                                std::unique_ptr<TagLoss> loss) {
  return std::make_unique<ConvComputation>(config, std::move(loss));
}

}  // namespace rowhouse
