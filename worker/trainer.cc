#include "worker/trainer.h"

#include <glog/logging.h>

#include <algorithm>
#include <cmath>

#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "ps/table/checks.h"
#include "worker/checkpoints.h"
#include "worker/data/divide_up.h"
#include "worker/first_weights.h"
#include "worker/gather.h"

namespace rowhouse {
namespace {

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
  Trainer(const TrainerOptions& options, const Model& model, Feed& feed, JobStore& store,
          Strategy& strategy, Observer& observer)
      : options_(options),
        feed_(feed),
        store_(store),
        observer_(observer),
        tables_(model.Tables()),
        strategy_(strategy),
        preview_(model) {
    while (ring_.size() <= strategy_.pace().overlap) ring_.emplace_back(model);
  }

  Task Run() {
    co_await FindStartingPoint();
    for (TableSpec& table : tables_) {
      if (table.holds_statistics) continue;
      table.optimizer.schedule = options_.schedule.InSteps(at_.table_steps * options_.passes);
    }
    co_await strategy_.Declare(tables_);
    if (options_.first_weights && !store_.state().rejoined) co_await TakeFirstWeights();
    for (; at_.pass < options_.passes; at_.BeginPass(at_.pass + 1)) {
      try {
        if (at_.step <= at_.steps) co_await RunPass();
      } catch (const NotFiniteError& error) {
        Fail("training diverged in pass {}, which is not saved ({}); lower $base_lr", at_.pass + 1,
             error.what());
      }
      co_await EndPass();
      if (!observer_.WantsMore()) break;
    }
  }

 private:
  // Sets `at_`: to the start, to a snapshot, or to where this trainer was when it died.
  Task FindStartingPoint() {
    // Until every server has answered, a trainer can still be replaced by its restart.
    co_await store_.Declare({});
    const SessionState state = store_.state();
    if (state.durable) {
      checkpoints_.emplace(options_, store_, strategy_.own_tables(), observer_.history());
    } else if (options_.recovery.snapshots.enabled()) {
      Fail<InputError>("the servers keep no snapshots; give them $snapshot_dir too");
    }
    if (state.rejoined) {
      co_await Rejoin();
      co_return;
    }
    co_await AgreeOnSteps();
    if (checkpoints_) co_await checkpoints_->Resume(at_);
  }

  // A snapshot of step 0 has no weights, and any later one has all.
  Task TakeFirstWeights() {
    Store* const own = strategy_.own_weights();
    if (at_.run_step() == 0 && (own != nullptr || options_.team.member == 0))
      co_await AssignFirstWeights(own != nullptr ? *own : store_, tables_,
                                  options_.first_weights());
    co_await ArriveAndWait(store_, options_.team.ControlGroup());
  }

  Task AgreeOnSteps() {
    std::vector<std::string> payloads;
    const Progress own{.steps = feed_.batches()};
    co_await Gather(store_, options_.team.ControlGroup(), own.ToPayload(), payloads);
    uint64_t most = 0;
    uint64_t sum = 0;
    for (const std::string& payload : payloads) {
      const uint64_t batches = Progress::FromPayload(payload).steps;
      most = std::max(most, batches);
      sum += batches;
    }
    if (most == 0) Fail<InputError>("no trainer has a row to train on; check $train_dir");
    at_.steps = DivideUp(most, shared() ? options_.team.size : 1);
    const uint64_t batches = shared() ? most : sum;
    at_.table_steps = strategy_.pace().counts_batches ? batches : at_.steps;
    at_.data = feed_.fingerprint();
  }

  Task Rejoin() {
    Rendezvous peek = options_.team.Barrier();
    peek.peeks = true;
    std::vector<std::string> payloads;
    co_await Gather(store_, peek, std::string(), payloads);
    const std::string& own = payloads[options_.team.member];
    if (own.empty()) Fail<RolledBackError>("this trainer was restarted before its first step");
    at_ = Progress::FromPayload(own);
    if (at_.data != feed_.fingerprint())
      Fail<InputError>("this trainer was restarted on other data");
    LOG(INFO) << fmt::format("rejoining the job at step {}", at_.run_step());
    if (checkpoints_) co_await checkpoints_->Rejoin();
  }

  Task RunPass() {
    observer_.PassStarted(at_.pass);
    Round round{.pulls_of = [&](uint64_t step) { return LoadBatch(step, preview_); }};
    for (;;) {
      round.first = round.end = at_.step;
      if (at_.step == at_.steps) break;
      if (checkpoints_ && strategy_.own_tables() != nullptr) co_await ConsiderSnapshot(&round);
      const uint64_t round_steps = std::min(strategy_.pace().round_steps, at_.steps);
      round.number = at_.pass * DivideUp(at_.steps, round_steps) + at_.step / round_steps;
      round.end += std::min(round_steps, at_.steps - at_.step);
      co_await strategy_.TurnTo(round);
      co_await RunSteps(round);
    }
    co_await strategy_.TurnTo(round);  // which has no steps
  }

  // A slot's exchange pushes the gradient of one batch, and pulls for the slot's next.
  Task RunSteps(const Round& round) {
    const bool saves_between_steps = checkpoints_ && strategy_.own_tables() == nullptr;
    const Precision precision = options_.strategy.wire_precision;
    const auto slot_of = [&](uint64_t step) -> Slot& { return ring_[step % ring_.size()]; };
    const auto pulls_of = [&](uint64_t step) {
      return step < round.end ? LoadBatch(step, slot_of(step)) : std::vector<Pull>();
    };
    for (uint64_t step = round.first; step < round.first + ring_.size(); ++step) {
      strategy_.Start({.pulls = pulls_of(step), .precision = precision}, slot_of(step).transfer);
    }
    for (uint64_t step = round.first; step < round.end; ++step) {
      ThrowIfInterrupted();
      Slot& slot = slot_of(step);
      co_await strategy_.Finish(slot.transfer);
      if (saves_between_steps) {
        checkpoints_->Hear(slot.transfer.payloads);
        co_await ConsiderSnapshot(nullptr);
      }
      const bool had_batch = slot.has_batch();
      if (had_batch) at_.score += Compute(step, slot);
      ++at_.step;
      Exchange exchange{
          .pushes = Pushes(slot), .pulls = pulls_of(step + ring_.size()), .precision = precision};
      strategy_.Arrange(exchange, had_batch);
      if (exchange.rendezvous && (checkpoints_ || options_.strategy.rejoins())) {
        exchange.rendezvous = WithTurn(*exchange.rendezvous, at_.step);
        exchange.rendezvous->payload = ProgressPayload();
        exchange.rendezvous->listens = checkpoints_ && options_.team.member == 0;
      }
      strategy_.Start(std::move(exchange), slot.transfer);
    }
    for (Slot& slot : ring_) co_await strategy_.Finish(slot.transfer);
  }

  // A strategy that holds its updates back for a round pushes them when it turns to an empty one.
  Task ConsiderSnapshot(const Round* empty) {
    bool due = false;
    co_await checkpoints_->Consider(at_, due);
    if (!due) co_return;
    if (empty != nullptr) co_await strategy_.TurnTo(*empty);
    co_await checkpoints_->Save(at_);
  }

  // A trainer that may be restarted alone says which rendezvous of the pass it has reached, since
  // the shards may each have heard of a different number from its earlier process.
  Rendezvous WithTurn(Rendezvous rendezvous, uint64_t number) const {
    if (options_.strategy.rejoins()) rendezvous.turn = at_.pass * (at_.steps + 2) + number;
    return rendezvous;
  }

  std::string ProgressPayload(const Traffic& traffic = Traffic()) const {
    Progress own = at_;
    own.stopping = checkpoints_ && checkpoints_->stop_requested();
    own.traffic = traffic;
    return own.ToPayload();
  }

  // Loads a step's batch, if it has one, and returns what to pull for it.
  std::vector<Pull> LoadBatch(uint64_t step, Slot& slot) const {
    const uint64_t batch = shared() ? step * options_.team.size + options_.team.member : step;
    feed_.Read(at_.pass, batch, slot.batch);
    if (!slot.has_batch()) return {};
    slot.computation->Prepare(slot.batch.examples());
    return PullsFor(*slot.computation, tables_);
  }

  Score Compute(uint64_t step, Slot& slot) {
    const Score score = slot.computation->Run(slot.transfer.views, slot.gradients);
    if (!std::isfinite(score.loss)) Fail<NotFiniteError>("the loss is {}", score.loss);
    observer_.BatchDone(at_.pass, step, score);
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

  // The observer's PassDone runs between two barriers, so no trainer changes the tables under it.
  Task EndPass() {
    std::vector<std::string> payloads;
    if (at_.step == at_.steps) {
      const std::string own_payload = ProgressPayload(store_.traffic());
      co_await Gather(store_, WithTurn(options_.team.Barrier(), at_.steps + 1), own_payload,
                      payloads);
      Score total;
      Traffic traffic;
      for (const std::string& payload : payloads) {
        const Progress trainer = Progress::FromPayload(payload);
        total += trainer.score;
        traffic += trainer.traffic;
      }
      observer_.TrafficCounted(at_.pass, traffic);
      co_await observer_.PassDone(at_.pass, total, store_, tables_);
      if (checkpoints_) checkpoints_->Hear(payloads);
      if (at_.pass + 1 == options_.passes) {
        if (checkpoints_) co_await checkpoints_->SaveLast(at_);
        observer_.RunDone();
      }
      ++at_.step;
    }
    co_await Gather(store_, WithTurn(options_.team.Barrier(), at_.steps + 2), ProgressPayload(),
                    payloads);
  }

  bool shared() const { return options_.split == DataSplit::kShared; }

  const TrainerOptions options_;
  Feed& feed_;
  JobStore& store_;
  Observer& observer_;
  std::vector<TableSpec> tables_;
  Strategy& strategy_;
  // Steps take these in turn: while one is computed, the exchanges of the others are under way.
  std::vector<Slot> ring_;
  // For a strategy that looks ahead.
  Slot preview_;
  Progress at_;
  // With a durable store.
  std::optional<Checkpoints> checkpoints_;
};

}  // namespace

std::vector<Pull> PullsFor(const Computation& computation, std::span<const TableSpec> tables) {
  std::vector<Pull> pulls(tables.size());
  for (size_t t = 0; t < tables.size(); ++t) {
    pulls[t].table = &tables[t];
    if (tables[t].kind == TableKind::kSparse) pulls[t].keys = computation.Keys(t);
  }
  return pulls;
}

Task Train(TrainerOptions options, const Model& model, Feed& feed, JobStore& store,
           Strategy& strategy, Observer& observer) {
  Trainer trainer(options, model, feed, store, strategy, observer);
  co_await trainer.Run();
}

Task Train(TrainerOptions options, const Model& model, const RowCache& rows, JobStore& store,
           Observer& observer) {
  ShuffledFeed feed(rows, options.seed, options.batch_size);
  const std::unique_ptr<Strategy> strategy = MakeStrategy(options.strategy, store, options.team);
  co_await Train(options, model, feed, store, *strategy, observer);
}

}  // namespace rowhouse
