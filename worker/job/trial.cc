#include "worker/job/trial.h"

#include <algorithm>

#include "ps/base/bytes.h"
#include "ps/base/hash.h"
#include "worker/data/pass.h"
#include "worker/store/local_store.h"
#include "worker/threads/race.h"
#include "worker/threads/split_model.h"

namespace rowhouse {
namespace {

class HeldOutScorer final : public Observer {
 public:
  HeldOutScorer(const ModelFamily& family, const ModelSpec& spec, const RowCache& rows,
                const WantsMorePasses& wants_more, uint32_t threads, TrainCallbacks& callbacks)
      : whole_(family.Build(ForEvaluation(spec))),
        model_(*whole_, threads),
        batch_size_(size_t{256} * threads),
        rows_(rows),
        wants_more_(wants_more),
        callbacks_(callbacks) {}

  void PassStarted(uint32_t pass) override { callbacks_.PassStarted(pass); }
  void BatchDone(uint32_t pass, uint64_t batch, const Score& score) override {
    callbacks_.BatchDone(pass, batch, score);
  }

  Task PassDone(uint32_t /*pass*/, Score /*score*/, Store& store,
                std::span<const TableSpec> tables) override {
    const std::unique_ptr<Computation> computation = model_.NewComputation();
    std::vector<Gradient> unused(tables.size());
    Pass pass(rows_, 0, 0);
    Batch batch;
    Transfer transfer;
    Score total;
    for (uint64_t first = 0; first < rows_.rows(); first += batch_size_) {
      pass.Read(first, batch_size_, batch);
      computation->Prepare(batch.examples());
      Exchange exchange;
      exchange.pulls = PullsFor(*computation, tables);
      co_await store.Run(exchange, transfer);
      total += computation->Run(transfer.views, unused);
    }
    scores_.push_back(static_cast<double>(total.correct) / static_cast<double>(total.examples));
  }

  bool WantsMore() const override { return wants_more_(scores_); }

  const std::vector<double>& scores() const { return scores_; }

 private:
  // The same network with every word kept, against all tags or a large sample of them.
  static ModelSpec ForEvaluation(const ModelSpec& spec) {
    Settings settings = spec.settings;
    const std::string tags = std::to_string(std::min(spec.shape.tags, kMostTrialTags));
    for (const Setting& setting :
         Settings{{"neg_size", tags}, {"loss", "warp"}, {"margin", "0"}, {"word_dropout", "0"}})
      SetSetting(settings, setting);
    return {settings, spec.shape};
  }

  std::unique_ptr<Model> whole_;
  SplitModel model_;
  size_t batch_size_;
  const RowCache& rows_;
  const WantsMorePasses& wants_more_;
  TrainCallbacks& callbacks_;
  std::vector<double> scores_;
};

}  // namespace

TrialData::TrialData(const RowCache& rows, uint64_t seed, uint32_t fold) {
  constexpr uint64_t kMostTrained = 100'000;
  constexpr uint64_t kMostHeldOut = 5'000;
  const uint64_t to_hold = std::min(rows.rows() / kFolds, kMostHeldOut);
  rows.Scan([&](const Example& row) {
    // By content, so that a text which comes twice is never on both sides.
    const uint64_t lot = Scale(Mix(seed, HashBytes(AsBytes(row.words))), rows.rows());
    if (lot >= to_hold + kMostTrained) return;
    const bool held = lot >= fold * to_hold && lot < (fold + 1) * to_hold;
    RowCache& sample = held ? held_out : train;
    if (sample.rows() < 2 * (held ? kMostHeldOut : kMostTrained)) sample.Add(row);
  });
}

std::vector<double> RunTrial(const JobPlan& plan, const Dataset& data, TrainCallbacks& callbacks,
                             const TrialData& sample, const WantsMorePasses& wants_more) {
  ModelSpec spec = plan.SpecFor({data.words, data.tags});
  const TrainerOptions alone{.passes = plan.trainer.passes,
                             .batch_size = plan.trainer.batch_size,
                             .seed = plan.trainer.seed};
  // The processes of a job must all choose alike, and readers have no GPU.
  if (plan.servers) spec.gpus = 0;
  const std::unique_ptr<Model> model = plan.family->Build(spec);
  callbacks.RunStarted(plan, sample.train.rows(), /*is_trial=*/true);
  HeldOutScorer scorer(*plan.family, spec, sample.held_out, wants_more,
                       plan.races() ? plan.threads : 1, callbacks);
  if (plan.races()) {
    TrainInRace(alone, plan.threads, *model, LocalRows(sample.train), scorer);
  } else {
    LocalStore store;
    Train(alone, *model, sample.train, store, scorer).ThrowIfFailed();
  }
  return scorer.scores();
}

}  // namespace rowhouse
