#ifndef WORKER_DATA_TRAINING_ROWS_H_
#define WORKER_DATA_TRAINING_ROWS_H_

#include <cstdint>
#include <memory>
#include <optional>

#include "models/nn/input.h"
#include "worker/data/divide_up.h"
#include "worker/data/feed.h"

namespace rowhouse {

struct FeedPlan {
  uint64_t seed = 0;
  uint32_t batch_size = 1;
  // These two only say what is worth fetching ahead: every `stride`-th batch, below `end`.
  uint32_t stride = 1;
  uint64_t end = UINT64_MAX;
};

// A trainer's rows, wherever they are kept.
class TrainingRows {
 public:
  virtual ~TrainingRows() = default;

  virtual uint64_t count() const = 0;
  virtual uint64_t fingerprint() const = 0;
  // Null unless they are in this process.
  virtual const RowCache* cache() const { return nullptr; }

  // A ShuffledFeed's batches, augmented if these rows are. The rows must outlive it.
  virtual std::unique_ptr<Feed> NewFeed(const FeedPlan& plan) const = 0;

  uint64_t BatchesOf(uint32_t batch_size) const { return DivideUp(count(), batch_size); }
};

// Each thread may have a feed of its own.
class LocalRows final : public TrainingRows {
 public:
  // The cache must outlive it. With a shape, its rows are images that are to be augmented.
  explicit LocalRows(const RowCache& cache, std::optional<InputShape> augmented = {})
      : cache_(cache), augmented_(augmented) {}

  uint64_t count() const override { return cache_.rows(); }
  uint64_t fingerprint() const override { return cache_.fingerprint(); }
  const RowCache* cache() const override { return &cache_; }
  std::unique_ptr<Feed> NewFeed(const FeedPlan& plan) const override;

 private:
  const RowCache& cache_;
  std::optional<InputShape> augmented_;
};

// Changes each image by its own seed, so it does not matter which process does that.
void AugmentBatch(const InputShape& shape, Batch& batch);

}  // namespace rowhouse

#endif  // WORKER_DATA_TRAINING_ROWS_H_
