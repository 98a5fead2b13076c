#include "worker/data/training_rows.h"

#include "worker/data/augment.h"

namespace rowhouse {
namespace {

class AugmentedFeed final : public Feed {
 public:
  AugmentedFeed(const RowCache& rows, const FeedPlan& plan, const InputShape& shape)
      : plain_(rows, plan.seed, plan.batch_size), shape_(shape) {}

  uint64_t batches() const override { return plain_.batches(); }
  uint64_t fingerprint() const override { return plain_.fingerprint(); }
  void Read(uint32_t pass, uint64_t number, Batch& batch) override {
    plain_.Read(pass, number, batch);
    AugmentBatch(shape_, batch);
  }

 private:
  ShuffledFeed plain_;
  InputShape shape_;
};

}  // namespace

std::unique_ptr<Feed> LocalRows::NewFeed(const FeedPlan& plan) const {
  if (augmented_) return std::make_unique<AugmentedFeed>(cache_, plan, *augmented_);
  return std::make_unique<ShuffledFeed>(cache_, plan.seed, plan.batch_size);
}

void AugmentBatch(const InputShape& shape, Batch& batch) {
  for (const Example& image : batch.examples()) Augment(shape, image.seed, batch.PixelsOf(image));
}

}  // namespace rowhouse
