#include "tools/train/trial.h"

#include <algorithm>

#include "models/tagspace/tagspace.h"
#include "ps/base/bytes.h"
#include "ps/base/hash.h"
#include "tools/train/devices.h"
#include "tools/train/progress_bar.h"
#include "worker/data/pass.h"
#include "worker/store/local_store.h"
#include "worker/threads/race.h"
#include "worker/threads/split_model.h"

namespace rowhouse {
namespace {

class Judge final : public Observer {
 public:
  Judge(const TagSpaceConfig& network, const RowCache& rows, const Verdict& wants_more,
        uint32_t threads, ProgressBar* bar)
      : whole_(Examining(network), {}, 0),
        model_(whole_, threads),
        batch_size_(size_t{256} * threads),
        rows_(rows),
        wants_more_(wants_more),
        bar_(bar) {}

  void PassStarted(uint32_t pass) override {
    if (bar_ != nullptr) bar_->StartPass(pass);
  }
  void BatchDone(uint32_t /*pass*/, uint64_t /*batch*/, const Score& score) override {
    if (bar_ != nullptr) bar_->Advance(score);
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
  static TagSpaceConfig Examining(TagSpaceConfig network) {
    network.neg_size = std::min(network.tags, kMostTrialTags);
    network.loss = Loss::kWarp;
    network.margin = 0;
    network.word_dropout = 0;
    return network;
  }

  TagSpace whole_;
  SplitModel model_;
  size_t batch_size_;
  const RowCache& rows_;
  const Verdict& wants_more_;
  ProgressBar* bar_;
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
    if (sample.rows() < 2 * (held ? kMostHeldOut : kMostTrained)) sample.Add(row.tags, row.words);
  });
}

std::vector<double> RunTrial(const TrainOptions& options, const Dataset& data,
                             const TrialData& sample, const Verdict& wants_more) {
  const TagSpaceConfig network = options.NetworkFor(data.words, data.tags);
  const TrainerOptions alone{.passes = options.trainer.passes,
                             .batch_size = options.trainer.batch_size,
                             .seed = options.trainer.seed};
  // The processes of a job must all choose alike, and readers have no GPU.
  const std::unique_ptr<Model> model =
      options.servers ? std::make_unique<TagSpace>(network, options.optimizer, alone.seed)
                      : NewTagSpace(options, network);
  const auto bar = ProgressBar::OnTerminal(alone.passes, sample.train.rows(), "trial pass");
  Judge judge(network, sample.held_out, wants_more, options.races() ? options.threads : 1,
              bar.get());
  if (options.races()) {
    TrainInRace(alone, options.threads, *model, LocalRows(sample.train), judge);
  } else {
    LocalStore store;
    Train(alone, *model, sample.train, store, judge).ThrowIfFailed();
  }
  return judge.scores();
}

}  // namespace rowhouse
