// DP-SGD (Abadi et al. 2016) as a model, so that the one training loop runs it.
#ifndef WORKER_FEDERATED_PRIVACY_PRIVATE_MODEL_H_
#define WORKER_FEDERATED_PRIVACY_PRIVATE_MODEL_H_

#include <memory>
#include <vector>

#include "models/model.h"

namespace rowhouse {

// Its gradient is (the sum of the examples' gradients, each clipped over all tables together, plus
// N(0, (sigma x clip)^2) on every component) / expected_batch, and always whole. An example without
// tags, or whose gradient is not finite, adds nothing. Its score is the same for every batch:
// `expected_batch` examples, rounded, with no loss and none correct.
//
// It must see each batch whole, so do not wrap it in a model that splits batches.
class PrivateModel final : public Model {
 public:
  // `inner` must outlive it, and its gradients may name rows. Throws InputError if it has a sparse
  // table, or if a number is out of range. A sigma of 0 only clips, which protects nobody.
  PrivateModel(const Model& inner, double clip, double sigma, double expected_batch);

  const std::vector<TableSpec>& Tables() const override { return inner_.Tables(); }
  std::unique_ptr<Computation> NewComputation() const override;

 private:
  const Model& inner_;
  double clip_;
  double sigma_;
  double expected_batch_;
};

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_PRIVACY_PRIVATE_MODEL_H_
