// The sampling that the accountant assumes.
#ifndef WORKER_FEDERATED_PRIVACY_POISSON_FEED_H_
#define WORKER_FEDERATED_PRIVACY_POISSON_FEED_H_

#include <cstdint>
#include <vector>

#include "worker/data/feed.h"
#include "worker/data/row_cache.h"
#include "worker/federated/privacy/secrets.h"

namespace rowhouse {

// Each row joins each batch with probability `rate`. The draws and the examples' seeds come from a
// secret that is made with the feed, so a step that is trained again needs a new feed. Every batch
// ends with a blank example, without tags, for PrivateModel to drop: the loop would skip an empty
// batch, and with it the noise.
//
// It keeps 8 bytes for each row, and reads only the sampled ones.
class PoissonFeed final : public Feed {
 public:
  // The rows must outlive it, unchanged. Throws InputError unless 0 < rate <= 1.
  PoissonFeed(const RowCache& rows, double rate, uint64_t batches);

  uint64_t batches() const override { return batches_; }
  // Of the row count alone. It leaves the trainer, and a hash of the rows would confirm a guess.
  uint64_t fingerprint() const override;
  void Read(uint32_t pass, uint64_t number, Batch& batch) override;

 private:
  Example RowNumber(uint64_t row);

  const RowCache& rows_;
  double rate_;
  uint64_t batches_;
  Secret key_ = NewSecret();
  // The cell at which each row starts, and one more for the end.
  std::vector<uint64_t> starts_;
  std::vector<uint32_t> room_;
};

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_PRIVACY_POISSON_FEED_H_
