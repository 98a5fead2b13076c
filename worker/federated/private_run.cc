#include "worker/federated/private_run.h"

#include <fmt/format.h>
#include <glog/logging.h>

#include <algorithm>

#include "ps/base/current_job.h"
#include "ps/base/fail.h"
#include "worker/federated/privacy/accountant.h"
#include "worker/federated/privacy/poisson_feed.h"

namespace rowhouse {
namespace {

class Paying final : public Feed {
 public:
  Paying(PrivateRun& run, uint64_t steps) : run_(run), feed_(run.PaidFeed(steps)) {}

  uint64_t batches() const override { return feed_->batches(); }
  uint64_t fingerprint() const override { return feed_->fingerprint(); }

  void Read(uint32_t pass, uint64_t number, Batch& batch) override {
    // Each payment is a write to disk, and a crash wastes what is left of it.
    constexpr uint64_t kPaymentsInAPass = 4;
    const uint64_t step = pass * batches() + number;
    if (step >= paid_until_ && !dry_) {
      const uint64_t steps = std::min(batches() / kPaymentsInAPass + 1, batches() - number);
      dry_ = !run_.Pay(steps);
      if (!dry_) paid_until_ = step + steps;
      if (dry_) ReportExhausted(step, pass);
    }
    step < paid_until_ ? feed_->Read(pass, number, batch) : batch.Clear();
  }

 private:
  void ReportExhausted(uint64_t step, uint32_t pass) const {
    const std::string cause =
        Spell("{}: earlier runs with these flags and data have used up $dp_epsilon",
              run_.ledger().file().native());
    if (step == 0)
      Fail<InputError>("{}; resume from their snapshots, or give another $snapshot_dir", cause);
    LOG(WARNING) << cause << "; training stops in pass " << pass + 1;
  }

  PrivateRun& run_;
  std::unique_ptr<Feed> feed_;
  uint64_t paid_until_ = 0;
  bool dry_ = false;
};

}  // namespace

PrivateRun::PrivateRun(const PrivacyOptions& options, Ledger ledger, const Model& model,
                       const RowCache& rows, uint32_t batch_size, uint64_t planned_steps)
    : options_(options),
      rows_(rows),
      rate_(std::min(1.0, batch_size / static_cast<double>(rows.rows()))),
      sigma_(options.sigma > 0 ? options.sigma
                               : SigmaFor(options.epsilon, options.delta, rate_, planned_steps)),
      ledger_(std::move(ledger)),
      model_(model, options.clip, sigma_, rate_ * static_cast<double>(rows.rows())) {
  LOG_IF(INFO, FirstInJob()) << fmt::format(
      "DP-SGD: each row joins a batch with probability {:.4g}, and sigma is {:.4g}", rate_, sigma_);
  if (const double all = ledger_.EpsilonOfAllJobs(options.delta); all > epsilon()) {
    LOG_IF(WARNING, FirstInJob()) << fmt::format(
        "{}: earlier jobs have spent an epsilon of {:.3g}; if they had these rows and their "
        "results were shared, it adds to this job's",
        options.ledger_folder.string(), all);
  }
}

bool PrivateRun::Pay(uint64_t steps) {
  ledger_.Merge(ledger_.file());
  if (options_.epsilon > 0 &&
      ledger_.EpsilonAfter(rate_, sigma_, steps, options_.delta) > options_.epsilon)
    return false;
  ledger_.Spend(rate_, sigma_, steps);
  return true;
}

std::unique_ptr<Feed> PrivateRun::PaidFeed(uint64_t steps) const {
  return std::make_unique<PoissonFeed>(rows_, rate_, steps);
}

std::unique_ptr<Feed> PrivateRun::PayingFeed(uint64_t steps) {
  return std::make_unique<Paying>(*this, steps);
}

}  // namespace rowhouse
