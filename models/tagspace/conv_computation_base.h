#ifndef MODELS_TAGSPACE_CONV_COMPUTATION_BASE_H_
#define MODELS_TAGSPACE_CONV_COMPUTATION_BASE_H_

#include <memory>
#include <span>
#include <utility>

#include "models/model.h"
#include "models/tagspace/tag_loss.h"
#include "models/tagspace/tagspace.h"
#include "models/tagspace/texts.h"

namespace rowhouse {

// Prepares a batch for the convolution. The CPU and the GPUs share it, so that they drop the same
// words and draw the same tags.
class ConvComputationBase : public Computation {
 public:
  void Prepare(std::span<const Example> batch) final {
    texts_.TakeWords(batch, config_);
    loss_->Draw(batch);
  }

  std::span<const Key> Keys(size_t table) const final {
    if (table == TagSpace::kTextEmb) return texts_.keys.keys();
    if (table == TagSpace::kTagEmb) return loss_->keys();
    return {};
  }

 protected:
  // The config must outlive it.
  ConvComputationBase(const TagSpaceConfig& config, std::unique_ptr<TagLoss> loss)
      : config_(config), loss_(std::move(loss)) {}

  const TagSpaceConfig& config_;
  std::unique_ptr<TagLoss> loss_;
  Texts texts_;
};

}  // namespace rowhouse

#endif  // MODELS_TAGSPACE_CONV_COMPUTATION_BASE_H_
