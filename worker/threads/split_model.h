// Several threads on one batch, for any model, store and strategy.
#ifndef WORKER_THREADS_SPLIT_MODEL_H_
#define WORKER_THREADS_SPLIT_MODEL_H_

#include "models/model.h"
#include "ps/base/workers.h"

namespace rowhouse {

// The same model, whose computations cut each batch into parts and compute those at once. Only one
// of them may be in use at a time. Nothing races: the result depends on the batch and on `threads`.
class SplitModel final : public Model {
 public:
  // A smaller part is not worth waking a thread.
  static constexpr size_t kLeastPart = 8;

  SplitModel(const Model& whole, size_t threads) : whole_(whole), workers_(threads) {}

  const std::vector<TableSpec>& Tables() const override { return whole_.Tables(); }
  std::unique_ptr<Computation> NewComputation() const override;

 private:
  const Model& whole_;
  mutable Workers workers_;
};

}  // namespace rowhouse

#endif  // WORKER_THREADS_SPLIT_MODEL_H_
