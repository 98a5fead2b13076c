#include "worker/job/trial.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>

#include "models/tagspace/bag_math.h"
#include "ps/base/bytes.h"
#include "ps/base/hash.h"
#include "worker/save_model.h"
#include "worker/store/local_store.h"
#include "worker/threads/race.h"

namespace rowhouse {
namespace {

class HeldOutScorer final : public Observer {
 public:
  HeldOutScorer(const JobPlan& plan, const ModelSpec& spec, const RowCache& rows,
                TrainCallbacks& callbacks, const IsPromising& is_promising, TrialScores& scores)
      : plan_(plan),
        spec_(spec),
        rows_(rows),
        callbacks_(callbacks),
        is_promising_(is_promising),
        scores_(scores) {}

  void PassStarted(uint32_t pass) override { callbacks_.PassStarted(pass); }
  void BatchDone(uint32_t pass, uint64_t batch, const Score& score) override {
    callbacks_.BatchDone(pass, batch, score);
  }

  Task PassDone(uint32_t pass, Score /*score*/, Store& store,
                std::span<const TableSpec> tables) override {
    const bool is_last = pass + 1 == plan_.trainer.passes;
    if (!is_last && (!is_promising_ || pass != (plan_.trainer.passes - 1) / 3)) co_return;
    std::unique_ptr<SavedModel> model;
    const std::unique_ptr<ModelSink> sink = plan_.family->NewTrialSink(spec_, model);
    co_await SaveModel(store, tables, *sink);
    TrialScores early;
    ScoreRows(*model, is_last ? scores_ : early, is_last);
    if (!is_last) promising_ = is_promising_(early);
  }

  bool WantsMore() const override { return promising_; }

 private:
  void ScoreRows(SavedModel& model, TrialScores& scores, bool calibrates) const {
    Batch batch;
    rows_.Scan([&](const Example& row) { batch.Add(row); });
    model.ScoreTags(batch.examples(), [&](size_t row, std::span<const float> of_tags) {
      const Ids own = batch.examples()[row].tags;
      if (calibrates && !of_tags.empty()) scores.calibrator.Add(own, of_tags);
      if (own.empty()) return;
      // The rarest tag comes last.
      const float weight = spec_.tag_weights.empty() ? 1 : spec_.tag_weights[own.back()];
      scores.weights.push_back(weight);
      scores.hits.push_back(
          !of_tags.empty() && std::ranges::count(own, ArgMax(of_tags)) > 0 ? weight : 0);
    });
  }

  const JobPlan& plan_;
  const ModelSpec& spec_;
  const RowCache& rows_;
  TrainCallbacks& callbacks_;
  const IsPromising& is_promising_;
  TrialScores& scores_;
  bool promising_ = true;
};

// Numbers anew the words that the training rows have, which keeps a trial's tables small, and makes
// the others unknown to the held-out rows.
void KeepTrainedWords(const Dataset& all, Dataset& sample) {
  constexpr uint32_t kUnused = UINT32_MAX;
  std::vector<uint32_t> new_id(all.words, kUnused);
  sample.train.Scan([&](const Example& row) {
    for (const uint32_t word : row.words) new_id[word] = 0;
  });
  if (all.names) sample.names = {.tokenizer = all.names->tokenizer, .tags = all.names->tags};
  for (uint32_t word = 0; word < all.words; ++word) {
    if (new_id[word] == kUnused) continue;
    new_id[word] = sample.words++;
    if (all.names) sample.names->words.Add(all.names->words.Name(word));
  }
  std::vector<uint32_t> words;
  std::string unknown;
  for (RowCache* rows : {&sample.train, &sample.test.value()}) {
    std::exchange(*rows, {}).Scan([&](const Example& row) {
      words.clear();
      unknown.clear();
      for (const uint32_t word : row.words) {
        if (new_id[word] != kUnused) words.push_back(new_id[word]);
        if (new_id[word] == kUnused && all.names)
          unknown.append(all.names->words.Name(word)) += ' ';
      }
      rows->Add({.tags = row.tags, .words = words, .unknown_words = unknown});
    });
  }
}

}  // namespace

TrialData::TrialData(const Dataset& all, uint32_t fold)
    : data{.test = RowCache(),
           .tags = all.tags,
           .independent_tags = all.independent_tags,
           .tag_weights = all.tag_weights} {
  // The budget of a trial: its rows, and the scores of held-out rows for tags.
  constexpr uint64_t kMostTrained = 15'000;
  constexpr uint64_t kMostHeldOut = 5'000;
  constexpr uint64_t kMostScores = 100'000'000;
  constexpr uint64_t kRowsOfATag = 5;
  constexpr uint64_t kFolds = 6;
  const uint64_t rows = all.train.rows();
  const uint64_t affordable = std::clamp<uint64_t>(
      kMostCells / (all.train.cells() / std::max<uint64_t>(rows, 1) + 1), 300, kMostTrained);
  const uint64_t to_train = std::clamp(kRowsOfATag * all.tags, affordable, 8 * affordable);
  const uint64_t to_hold =
      std::min({rows / kFolds, kMostHeldOut, affordable, kMostScores / all.tags + 1});
  all.train.Scan([&](const Example& row) {
    // By content, so that a text which comes twice is never on both sides.
    const uint64_t lot = Scale(HashBytes(AsBytes(row.words)), rows);
    if (lot >= to_hold + to_train) return;
    const bool held = lot >= fold * to_hold && lot < (fold + 1) * to_hold;
    RowCache& sample = held ? *data.test : data.train;
    if (sample.rows() < 2 * (held ? kMostHeldOut : to_train)) sample.Add(row);
  });
  KeepTrainedWords(all, data);
}

double TrialScores::accuracy() const {
  return std::reduce(hits.begin(), hits.end(), 0.0) /
         std::reduce(weights.begin(), weights.end(), 0.0);
}

bool RunTrial(const JobPlan& plan, TrialData& sample, TrainCallbacks& callbacks,
              const IsPromising& is_promising, TrialScores& scores) {
  const Dataset& data = sample.data;
  ModelSpec spec = plan.SpecFor({data.words, data.tags}, &data);
  spec.subwords = sample.subwords;
  // The processes of a job must all choose alike, and readers have no GPU.
  if (plan.servers) spec.gpus = 0;
  const std::unique_ptr<Model> model = plan.family->Build(spec);
  sample.subwords = spec.subwords;
  TrainerOptions alone{.passes = plan.trainer.passes,
                       .batch_size = plan.trainer.batch_size,
                       .seed = plan.trainer.seed,
                       .schedule = plan.trainer.schedule};
  if (plan.origin.vectors) alone.first_weights = [&] { return plan.origin.WeightsFor(spec); };

  callbacks.RunStarted(plan, data.train.rows(), /*is_trial=*/true);
  HeldOutScorer scorer(plan, spec, data.test.value(), callbacks, is_promising, scores);
  if (plan.races()) {
    TrainInRace(alone, plan.threads, *model, LocalRows(data.train), scorer);
  } else {
    LocalStore store;
    Train(alone, *model, data.train, store, scorer).ThrowIfFailed();
  }
  return scorer.WantsMore();
}

}  // namespace rowhouse
