#ifndef WORKER_FEDERATED_WHOLE_MODEL_H_
#define WORKER_FEDERATED_WHOLE_MODEL_H_

#include <memory>
#include <vector>

#include "models/model.h"

namespace rowhouse {

// A model whose sparse tables have become dense ones with the same first values. They then travel
// whole, and so do not show which words a trainer has. Their gradients name rows.
class WholeModel final : public Model {
 public:
  // `inner` must outlive it. Throws InputError if a table has no bound on its keys.
  explicit WholeModel(const Model& inner);

  const std::vector<TableSpec>& Tables() const override { return tables_; }
  std::unique_ptr<Computation> NewComputation() const override;

 private:
  const Model& inner_;
  std::vector<TableSpec> tables_;
};

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_WHOLE_MODEL_H_
