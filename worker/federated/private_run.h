#ifndef WORKER_FEDERATED_PRIVATE_RUN_H_
#define WORKER_FEDERATED_PRIVATE_RUN_H_

#include <memory>

#include "models/model.h"
#include "ps/base/disk.h"
#include "worker/data/feed.h"
#include "worker/federated/privacy/ledger.h"
#include "worker/federated/privacy/private_model.h"

namespace rowhouse {

struct PrivacyOptions {
  double clip = 0;
  // One of the two, or neither without DP.
  double sigma = 0;
  double epsilon = 0;
  double delta = 1e-5;
  Path ledger_folder{};

  bool enabled() const { return sigma > 0 || epsilon > 0; }
};

// DP-SGD on one trainer's rows in one job: no step is taken that the ledger does not already hold.
class PrivateRun {
 public:
  // A target epsilon is spread over `planned_steps`. The model's tables are dense. It and the rows
  // must outlive the run.
  PrivateRun(const PrivacyOptions& options, Ledger ledger, const Model& model, const RowCache& rows,
             uint32_t batch_size, uint64_t planned_steps);

  const Ledger& ledger() const { return ledger_; }
  Ledger& ledger() { return ledger_; }
  const Model& model() const { return model_; }
  double epsilon() const { return ledger_.Epsilon(options_.delta); }

  // Records the steps, unless they would pass the target.
  bool Pay(uint64_t steps);
  // For steps that have been paid for.
  std::unique_ptr<Feed> PaidFeed(uint64_t steps) const;
  // For passes of so many steps. It pays a little ahead as it is read, and gives empty batches once
  // the target epsilon is spent. Throws InputError if it cannot pay for the first step.
  std::unique_ptr<Feed> PayingFeed(uint64_t steps);

 private:
  const PrivacyOptions options_;
  const RowCache& rows_;
  const double rate_;
  const double sigma_;
  Ledger ledger_;
  PrivateModel model_;
};

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_PRIVATE_RUN_H_
