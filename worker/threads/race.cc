#include "worker/threads/race.h"

#include <atomic>
#include <mutex>

#include "ps/base/workers.h"
#include "worker/store/racing_store.h"

namespace rowhouse {
namespace {

// What the threads have in common besides the tables.
struct Field {
  Observer& observer;
  std::mutex mutex{};
  uint32_t passes_started = 0;
  uint64_t batches = 0;
  // Asked once, between a pass's barriers, so that all threads hear the same.
  bool wants_more = true;
  std::exception_ptr error{};
  std::atomic<uint64_t> next_batch = 0;
};

// Gives the next batch that no thread has had, so a slow thread holds nobody up.
class Claims final : public Feed {
 public:
  Claims(Field& field, const LocalRows& rows, const TrainerOptions& options)
      : field_(field), all_(rows.NewFeed({options.seed, options.batch_size})) {}

  uint64_t batches() const override { return all_->batches(); }
  uint64_t fingerprint() const override { return all_->fingerprint(); }
  void Read(uint32_t pass, uint64_t /*number*/, Batch& batch) override {
    all_->Read(pass, field_.next_batch++, batch);
  }

 private:
  Field& field_;
  std::unique_ptr<Feed> all_;
};

// Each batch's gradient is applied at once, and a step without a batch does nothing.
class Hogwild final : public Strategy {
 public:
  using Strategy::Strategy;

  void Arrange(Exchange& step, bool had_batch) override {
    if (!had_batch) step.pushes.clear();
  }
};

// Passes one thread's news on to the common observer.
class Relay final : public Observer {
 public:
  Relay(Field& field, bool leads) : field_(field), leads_(leads) {}

  void PassStarted(uint32_t pass) override {
    const std::lock_guard lock(field_.mutex);
    if (field_.passes_started > pass) return;
    field_.passes_started = pass + 1;
    field_.batches = 0;
    field_.observer.PassStarted(pass);
  }

  void BatchDone(uint32_t pass, uint64_t /*batch*/, const Score& score) override {
    const std::lock_guard lock(field_.mutex);
    if (field_.error) std::rethrow_exception(field_.error);
    field_.observer.BatchDone(pass, field_.batches++, score);
  }

  Task PassDone(uint32_t pass, Score score, Store& store,
                std::span<const TableSpec> tables) override {
    if (!leads_) co_return;
    field_.next_batch = 0;
    co_await field_.observer.PassDone(pass, score, store, tables);
    field_.wants_more = field_.observer.WantsMore();
  }

  bool WantsMore() const override { return field_.wants_more; }

  void RunDone() override {
    if (leads_) field_.observer.RunDone();
  }

 private:
  Field& field_;
  bool leads_;
};

}  // namespace

void TrainInRace(TrainerOptions options, uint32_t threads, const Model& model,
                 const LocalRows& rows, Observer& observer) {
  options.split = DataSplit::kOwn;
  options.strategy = {};
  RacingTables tables;
  Field field{observer};
  Workers(threads).RunOnAll([&](Share share) {
    try {
      TrainerOptions own = options;
      own.team = {threads, static_cast<uint32_t>(share.index)};
      RacingStore store(tables);
      Relay relay(field, share.index == 0);
      Claims feed(field, rows, options);
      Hogwild strategy(store);
      Train(own, model, feed, store, strategy, relay).ThrowIfFailed();
    } catch (...) {
      tables.Abandon(std::current_exception());
      const std::lock_guard lock(field.mutex);
      field.error = std::current_exception();
      throw;
    }
  });
}

}  // namespace rowhouse
