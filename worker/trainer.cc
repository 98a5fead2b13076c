#include "worker/trainer.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "ps/base/bytes.h"
#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "ps/table/checks.h"
#include "worker/data/pass.h"
#include "worker/strategy/sync.h"

namespace rowhouse {
namespace {

constexpr uint64_t DivideUp(uint64_t count, uint64_t by) { return (count + by - 1) / by; }

// A batch on its way: keys to parameters to gradients.
struct Slot {
  explicit Slot(const Model& model)
      : computation(model.NewComputation()), gradients(model.Tables().size()) {}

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
        strategy_(std::make_unique<Sync>(store, options.team)),
        slot_(model) {}

  Task Run() {
    // Until every server has answered, a trainer can still be replaced by its restart.
    co_await store_.Declare({});
    co_await AgreeOnSteps();
    co_await store_.Declare(tables_);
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

  Task AgreeOnSteps() {
    std::vector<uint64_t> rows;
    co_await Gather(rows_.rows(), rows);
    const uint64_t most = *std::max_element(rows.begin(), rows.end());
    if (most == 0) Fail<InputError>("no trainer has a row to train on; check --train_dir");
    steps_ = DivideUp(DivideUp(most, options_.batch_size), shared() ? options_.team.size : 1);
  }

  Task RunPass(uint32_t number, Score& total) {
    Pass pass(rows_, options_.seed, number);
    strategy_->StartPull({.pulls = TakeUp(pass, 0)}, slot_.transfer);
    for (uint64_t step = 0; step < steps_; ++step) {
      ThrowIfInterrupted();
      co_await strategy_->Finish(slot_.transfer);
      const bool has_batch = !slot_.batch.examples().empty();
      if (has_batch) {
        const Score score = slot_.computation->Run(slot_.transfer.views, slot_.gradients);
        if (!std::isfinite(score.loss)) Fail<NotFiniteError>("the loss is {}", score.loss);
        observer_.BatchDone(number, step, score);
        total += score;
      }
      strategy_->StartStep({.pushes = Pushes(has_batch), .pulls = TakeUp(pass, step + 1)},
                           has_batch, slot_.transfer);
    }
    co_await strategy_->Finish(slot_.transfer);
  }

  // Loads a step's batch, if it has one, and returns what to pull for it.
  std::vector<Pull> TakeUp(Pass& pass, uint64_t step) {
    const uint64_t batch = shared() ? step * options_.team.size + options_.team.member : step;
    pass.Read(batch * options_.batch_size, options_.batch_size, slot_.batch);
    std::vector<Pull> pulls;
    if (slot_.batch.examples().empty()) return pulls;
    slot_.computation->Prepare(slot_.batch.examples());
    pulls.resize(tables_.size());
    for (size_t t = 0; t < tables_.size(); ++t) {
      pulls[t].table = &tables_[t];
      if (tables_[t].kind == TableKind::kSparse) pulls[t].keys = slot_.computation->Keys(t);
    }
    return pulls;
  }

  std::vector<Push> Pushes(bool has_batch) const {
    std::vector<Push> pushes(tables_.size());
    for (size_t t = 0; t < tables_.size(); ++t) {
      const Gradient& gradient = slot_.gradients[t];
      pushes[t].table = &tables_[t];
      if (has_batch) pushes[t] = {&tables_[t], gradient.keys, gradient.values};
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
    co_await store_.Run(barrier, slot_.transfer);
  }

  bool shared() const { return options_.split == DataSplit::kShared; }

  const TrainerOptions options_;
  const RowCache& rows_;
  Store& store_;
  Observer& observer_;
  std::vector<TableSpec> tables_;
  std::unique_ptr<Strategy> strategy_;
  Slot slot_;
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
