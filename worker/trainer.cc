#include "worker/trainer.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "ps/base/bytes.h"
#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "ps/table/checks.h"
#include "worker/data/pass.h"

namespace rowhouse {
namespace {

constexpr uint64_t DivideUp(uint64_t count, uint64_t by) { return (count + by - 1) / by; }

// A batch on its way: keys to parameters to gradients.
struct Slot {
  explicit Slot(const Model& model)
      : computation(model.NewComputation()), gradients(model.Tables().size()) {}

  bool has_batch() const { return !batch.examples().empty(); }

  Batch batch;
  std::unique_ptr<Computation> computation;
  std::vector<Gradient> gradients;
  Transfer transfer;
};

class Trainer {
 public:
  Trainer(const TrainerOptions& options, const Model& model, const RowCache& rows, Store& store,
          Observer& observer)
      : options_(options),
        rows_(rows),
        store_(store),
        observer_(observer),
        tables_(model.Tables()),
        strategy_(MakeStrategy(options.strategy, store, options.team)),
        preview_(model) {
    // A local store has nothing to overlap, and its views do not outlast a push.
    const uint32_t overlap = strategy_->store().remote() ? strategy_->pace().overlap : 0;
    while (ring_.size() <= overlap) ring_.emplace_back(model);
  }

  Task Run() {
    // Until every server has answered, a trainer can still be replaced by its restart.
    co_await store_.Declare({});
    co_await AgreeOnSteps();
    co_await strategy_->Declare(tables_);
    for (uint32_t pass = 0; pass < options_.passes; ++pass) {
      observer_.PassStarted(pass);
      Score score;
      try {
        co_await RunPass(pass, score);
      } catch (const NotFiniteError& error) {
        Fail("training diverged in pass {}, which is not saved ({}); lower --base_lr", pass + 1,
             error.what());
      }
      co_await EndPass(pass, score);
    }
  }

 private:
  // Tells all trainers `own`, and learns each one's.
  template <typename Plain>
  Task Gather(Plain own, std::vector<Plain>& all) {
    Exchange exchange{.meeting = options_.team.Barrier()};
    exchange.meeting->note = AsBytes(std::span(&own, 1));
    Transfer transfer;
    co_await store_.Run(exchange, transfer);
    for (const std::string& note : transfer.notes) {
      std::memcpy(&all.emplace_back(), note.data(), std::min(note.size(), sizeof(Plain)));
    }
  }

  // Settles the length of a pass, and with it the tables' schedule.
  Task AgreeOnSteps() {
    std::vector<uint64_t> counts;
    co_await Gather(DivideUp(rows_.rows(), options_.batch_size), counts);
    const uint64_t most = *std::max_element(counts.begin(), counts.end());
    if (most == 0) Fail<InputError>("no trainer has a row to train on; check --train_dir");
    steps_ = DivideUp(most, shared() ? options_.team.size : 1);

    const uint64_t batches = shared() ? most : std::reduce(counts.begin(), counts.end());
    const uint64_t table_steps = strategy_->pace().counts_batches ? batches : steps_;
    for (TableSpec& table : tables_) {
      table.optimizer.schedule = options_.schedule.InSteps(table_steps * options_.passes);
    }
  }

  Task RunPass(uint32_t number, Score& total) {
    Pass pass(rows_, options_.seed, number);
    Round round{.pulls_of = [&](uint64_t step) { return TakeUp(pass, step, preview_); }};
    for (; round.first < steps_; round.first = round.end) {
      round.end = round.first + std::min(strategy_->pace().round_steps, steps_ - round.first);
      co_await strategy_->TurnTo(round);
      co_await RunSteps(number, pass, round, total);
    }
    co_await strategy_->TurnTo(round);  // which now has no steps
  }

  // A slot's exchange pushes the gradient of one batch, and pulls for the slot's next.
  Task RunSteps(uint32_t number, Pass& pass, const Round& round, Score& total) {
    Store& store = strategy_->store();
    const auto slot_of = [&](uint64_t step) -> Slot& { return ring_[step % ring_.size()]; };
    const auto pulls_of = [&](uint64_t step) {
      return step < round.end ? TakeUp(pass, step, slot_of(step)) : std::vector<Pull>();
    };
    for (uint64_t step = round.first; step < round.first + ring_.size(); ++step) {
      store.Start({.pulls = pulls_of(step)}, slot_of(step).transfer);
    }
    for (uint64_t step = round.first; step < round.end; ++step) {
      ThrowIfInterrupted();
      Slot& slot = slot_of(step);
      co_await store.Finish(slot.transfer);
      const bool had_batch = slot.has_batch();
      if (had_batch) total += Compute(number, step, slot);
      Exchange exchange{.pushes = Pushes(slot), .pulls = pulls_of(step + ring_.size())};
      strategy_->Arrange(exchange, had_batch);
      store.Start(std::move(exchange), slot.transfer);
    }
    for (Slot& slot : ring_) co_await store.Finish(slot.transfer);
  }

  // Loads a step's batch, if it has one, and returns what to pull for it.
  std::vector<Pull> TakeUp(Pass& pass, uint64_t step, Slot& slot) const {
    const uint64_t batch = shared() ? step * options_.team.size + options_.team.member : step;
    pass.Read(batch * options_.batch_size, options_.batch_size, slot.batch);
    if (!slot.has_batch()) return {};
    slot.computation->Prepare(slot.batch.examples());
    std::vector<Pull> pulls(tables_.size());
    for (size_t t = 0; t < tables_.size(); ++t) {
      pulls[t].table = &tables_[t];
      if (tables_[t].kind == TableKind::kSparse) pulls[t].keys = slot.computation->Keys(t);
    }
    return pulls;
  }

  Score Compute(uint32_t pass, uint64_t step, Slot& slot) {
    const Score score = slot.computation->Run(slot.transfer.views, slot.gradients);
    if (!std::isfinite(score.loss)) Fail<NotFiniteError>("the loss is {}", score.loss);
    observer_.BatchDone(pass, step, score);
    return score;
  }

  std::vector<Push> Pushes(const Slot& slot) const {
    std::vector<Push> pushes(tables_.size());
    for (size_t t = 0; t < tables_.size(); ++t) {
      const Gradient& gradient = slot.gradients[t];
      pushes[t].table = &tables_[t];
      if (slot.has_batch()) pushes[t] = {&tables_[t], gradient.keys, gradient.values};
    }
    return pushes;
  }

  Task EndPass(uint32_t pass, Score own) {
    std::vector<Score> scores;
    co_await Gather(own, scores);
    Score total;
    for (const Score& score : scores) total += score;
    co_await observer_.PassDone(pass, total, store_, tables_);
    Exchange barrier{.meeting = options_.team.Barrier()};
    Transfer transfer;
    co_await store_.Run(barrier, transfer);
  }

  bool shared() const { return options_.split == DataSplit::kShared; }

  const TrainerOptions options_;
  const RowCache& rows_;
  Store& store_;
  Observer& observer_;
  std::vector<TableSpec> tables_;
  std::unique_ptr<Strategy> strategy_;
  // Steps take these in turn: while one is computed, the exchanges of the others are under way.
  std::vector<Slot> ring_;
  // For a strategy that looks ahead.
  Slot preview_;
  // In each pass.
  uint64_t steps_ = 0;
};

}  // namespace

Task Train(TrainerOptions options, const Model& model, const RowCache& rows, Store& store,
           Observer& observer) {
  Trainer trainer(options, model, rows, store, observer);
  co_await trainer.Run();
}

}  // namespace rowhouse
