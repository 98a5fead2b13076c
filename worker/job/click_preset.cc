#include "worker/job/click_preset.h"

#include <fmt/format.h>
#include <glog/logging.h>

#include <algorithm>
#include <cmath>

#include "models/click/click_computation.h"
#include "ps/base/hash.h"
#include "worker/job/batch_rule.h"
#include "worker/job/resolve.h"
#include "worker/store/local_store.h"

namespace rowhouse {
namespace {

// One row in ten is held out, and the trial trains on the others, both within a budget.
struct ClickSample {
  explicit ClickSample(const Dataset& data) {
    constexpr uint64_t kMostRows = 300'000;
    constexpr uint64_t kMostCells = 6'000'000;
    const RowCache& all = data.train;
    const uint64_t wanted =
        std::min({all.rows(), kMostRows,
                  std::max<uint64_t>(kMostCells / (all.cells() / all.rows()), 10'000)});
    uint64_t number = 0;
    all.Sample(wanted, [&](const Example& row) {
      Scale(Mix(number++, 0), 10) == 0 ? held_out.Add(row) : train.Add(row);
    });
  }

  RowCache train;
  Batch held_out;
};

// Ends a run once the log loss on the held-out rows no longer falls from pass to pass. The run's
// rate does not decay, so its weights are noisy; the logits are therefore means of several looks at
// them.
class EarlyStop final : public Observer {
 public:
  EarlyStop(const ClickModel& model, LocalStore& store, std::span<const Example> held_out,
            uint64_t batches, TrainCallbacks& callbacks)
      : computation_(model),
        store_(store),
        held_out_(held_out),
        batches_(batches),
        callbacks_(callbacks) {
    computation_.Prepare(held_out);
    pulls_ = PullsFor(computation_, model.Tables());
  }

  void PassStarted(uint32_t pass) override {
    callbacks_.PassStarted(pass);
    sums_.assign(held_out_.size(), 0);
    looks_ = 0;
  }

  void BatchDone(uint32_t pass, uint64_t batch, const Score& score) override {
    callbacks_.BatchDone(pass, batch, score);
    if (batch == batches_ * 7 / 8 || batch == batches_ * 15 / 16) Look();
  }

  Task PassDone(uint32_t pass, Score /*score*/, Store& /*store*/,
                std::span<const TableSpec> /*tables*/) override {
    Look();
    double loss = 0;
    for (size_t row = 0; row < held_out_.size(); ++row)
      loss += LogLoss(sums_[row] / looks_, held_out_[row].tags[0] != 0) /
              static_cast<double>(held_out_.size());
    improves_ = loss < best_loss_ * (1 - kWorthAPass);
    if (!(loss < best_loss_)) co_return;
    best_loss_ = loss;
    best_passes_ = pass + 1;
  }

  bool WantsMore() const override { return improves_; }

  double best_loss() const { return best_loss_; }
  uint32_t best_passes() const { return best_passes_; }

 private:
  static constexpr double kWorthAPass = 0.002;

  void Look() {
    store_.Start({.pulls = pulls_}, weights_);
    computation_.UseDenseTables(weights_.views);
    for (size_t row = 0; const float logit : computation_.Logits(weights_.views.back().rows))
      sums_[row++] += logit;
    ++looks_;
  }

  ClickComputation computation_;
  std::vector<Pull> pulls_;
  Transfer weights_;
  LocalStore& store_;
  const std::span<const Example> held_out_;
  const uint64_t batches_;
  std::vector<float> sums_;
  float looks_ = 0;
  TrainCallbacks& callbacks_;
  double best_loss_ = INFINITY;
  uint32_t best_passes_ = 1;
  bool improves_ = true;
};

Settings ClickSettings(const JobPlan& plan, uint64_t rows, BatchesTogether together) {
  // A pass has a hundred steps at least. A large log can afford larger ones, which share more keys.
  const uint64_t whole =
      std::max(std::clamp<uint64_t>(rows / 100, 16, 256), std::min<uint64_t>(rows / 2000, 512));
  const BatchChoice batch = ChooseBatch(*plan.config, whole, together);
  // A step's gradient is a mean, and these two are meant for a sum. An epsilon this large keeps the
  // first steps of a rare value in proportion to its gradient.
  const auto for_a_sum = [&](double value) {
    return fmt::format("{:.3g}", value / batch.in_a_step);
  };
  // A saved model has no optimiser state, so going on at the first rate would shake it.
  return {{"optimizer", "adagrad"},
          {"base_lr", plan.origin.model ? "0.02" : "0.08"},
          {"epsilon", for_a_sum(2)},
          {"weight_decay", for_a_sum(0.2)},
          {"emb_dim", "15"},
          {"hid_dim", "64"},
          {"admit_after", plan.admits_keys() ? "2" : "1"},
          {"batch_size", std::to_string(batch.batch_size)}};
}

// The passes that the job should take, by a trial on a sample.
double TryPasses(const JobPlan& job, const Dataset& data, TrainCallbacks& callbacks) {
  constexpr uint32_t kMostPasses = 12;
  const ClickSample sample(data);
  JobPlan plan = WithDefaults(job, ClickSettings(job, sample.train.rows(), BatchesTogether()));
  plan.trainer.passes = kMostPasses;
  plan.trainer.seed = 1;
  const ModelSpec spec = plan.SpecFor(ShapeOf(data), &data);
  const std::unique_ptr<Model> model = plan.family->Build(spec);
  TrainerOptions alone{
      .passes = kMostPasses, .batch_size = plan.trainer.batch_size, .seed = plan.trainer.seed};
  if (plan.origin.model) alone.first_weights = [&] { return plan.origin.WeightsFor(spec); };
  callbacks.RunStarted(plan, sample.train.rows(), /*is_trial=*/true);
  LocalStore store;
  EarlyStop stop(dynamic_cast<const ClickModel&>(*model), store, sample.held_out.examples(),
                 sample.train.rows() / alone.batch_size, callbacks);
  Train(alone, *model, sample.train, store, stop).ThrowIfFailed();
  LOG_IF(INFO, job.trainer.team.member == 0) << fmt::format(
      "auto: on {} held-out training rows the log loss was lowest, {:.4f}, after pass {}",
      sample.held_out.examples().size(), stop.best_loss(), stop.best_passes());
  // The job's rate decays, so it needs more passes than the trial; and fewer, if it has more rows.
  const double share =
      static_cast<double>(sample.train.rows()) / static_cast<double>(data.train.rows());
  return 1.5 * stop.best_passes() * std::pow(share, 0.25);
}

}  // namespace

Settings ChooseClickSettings(const JobPlan& plan, const Dataset& data, bool may_search,
                             TrainCallbacks& callbacks) {
  // What is assumed where the trainers' rows differ.
  constexpr uint64_t kUsualClickRows = 10'000;
  constexpr uint64_t kLeastRowsToSearch = 200;
  const uint64_t rows = may_search ? data.train.rows() : kUsualClickRows;
  const bool searches = may_search && rows >= kLeastRowsToSearch && !plan.config->pass_num.given();
  const double passes = searches ? TryPasses(plan, data, callbacks) : 3;
  Settings settings = ClickSettings(plan, rows, plan.batches_together());
  settings.push_back({"lr_decay", "1"});
  // Each row is met a few times, and more often the more updates are averaged.
  if (const std::optional<FederationOptions>& job = plan.federation; job && job->local_steps == 0) {
    const double rounds = passes * job->trainers / std::sqrt(job->cohort) / job->local_epochs;
    settings.push_back({"rounds", std::to_string(std::clamp(std::lround(rounds), 1L, 200L))});
  }
  settings.push_back({"pass_num", std::to_string(std::max(std::lround(passes), 1L))});
  return settings;
}

}  // namespace rowhouse
