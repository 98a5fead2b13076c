// Where a trainer's batches come from.
#ifndef WORKER_DATA_FEED_H_
#define WORKER_DATA_FEED_H_

#include <cstdint>
#include <optional>

#include "worker/data/divide_up.h"
#include "worker/data/pass.h"

namespace rowhouse {

// For one thread at a time.
class Feed {
 public:
  virtual ~Feed() = default;

  // In each pass.
  virtual uint64_t batches() const = 0;
  // A hash of the data.
  virtual uint64_t fingerprint() const = 0;

  // Overwrites `batch`, with nothing if the pass has no batch of that number. A strategy that looks
  // ahead asks twice, and must get the same.
  virtual void Read(uint32_t pass, uint64_t number, Batch& batch) = 0;
};

// Each pass meets every row once, in an order of its own. The rows must outlive it.
class ShuffledFeed final : public Feed {
 public:
  ShuffledFeed(const RowCache& rows, uint64_t seed, uint32_t batch_size)
      : rows_(rows), seed_(seed), batch_size_(batch_size) {}

  uint64_t batches() const override { return DivideUp(rows_.rows(), batch_size_); }
  uint64_t fingerprint() const override { return rows_.fingerprint(); }

  void Read(uint32_t pass, uint64_t number, Batch& batch) override {
    if (!order_ || pass != pass_) order_.emplace(rows_, seed_, pass);
    pass_ = pass;
    order_->Read(number * batch_size_, batch_size_, batch);
  }

 private:
  const RowCache& rows_;
  uint64_t seed_;
  uint32_t batch_size_;
  uint32_t pass_ = 0;
  std::optional<Pass> order_;
};

}  // namespace rowhouse

#endif  // WORKER_DATA_FEED_H_
