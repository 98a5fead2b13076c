#include "worker/threads/race.h"

#include <atomic>
#include <mutex>

#include "ps/base/workers.h"
#include "worker/store/racing_store.h"

namespace rowhouse {
namespace {

// What the threads have in common besides the tables.
struct SharedState {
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
class SharedFeed final : public Feed {
 public:
  SharedFeed(SharedState& shared, const LocalRows& rows, const TrainerOptions& options)
      : shared_(shared), all_(rows.NewFeed({options.seed, options.batch_size})) {}

  uint64_t batches() const override { return all_->batches(); }
  uint64_t fingerprint() const override { return all_->fingerprint(); }
  void Read(uint32_t pass, uint64_t /*number*/, Batch& batch) override {
    all_->Read(pass, shared_.next_batch++, batch);
  }

 private:
  SharedState& shared_;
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
class ThreadObserver final : public Observer {
 public:
  ThreadObserver(SharedState& shared, bool leads) : shared_(shared), leads_(leads) {}

  void PassStarted(uint32_t pass) override {
    const std::lock_guard lock(shared_.mutex);
    if (shared_.passes_started > pass) return;
    shared_.passes_started = pass + 1;
    shared_.batches = 0;
    shared_.observer.PassStarted(pass);
  }

  void BatchDone(uint32_t pass, uint64_t /*batch*/, const Score& score) override {
    const std::lock_guard lock(shared_.mutex);
    if (shared_.error) std::rethrow_exception(shared_.error);
    shared_.observer.BatchDone(pass, shared_.batches++, score);
  }

  Task PassDone(uint32_t pass, Score score, Store& store,
                std::span<const TableSpec> tables) override {
    if (!leads_) co_return;
    shared_.next_batch = 0;
    co_await shared_.observer.PassDone(pass, score, store, tables);
    shared_.wants_more = shared_.observer.WantsMore();
  }

  bool WantsMore() const override { return shared_.wants_more; }

  void RunDone() override {
    if (leads_) shared_.observer.RunDone();
  }

 private:
  SharedState& shared_;
  bool leads_;
};

}  // namespace

void TrainInRace(TrainerOptions options, uint32_t threads, const Model& model,
                 const LocalRows& rows, Observer& observer) {
  options.split = DataSplit::kOwn;
  options.strategy = {};
  RacingTables tables;
  SharedState shared{observer};
  Workers(threads).RunOnAll([&](Share share) {
    try {
      TrainerOptions own = options;
      own.team = {threads, static_cast<uint32_t>(share.index)};
      RacingStore store(tables);
      ThreadObserver own_observer(shared, share.index == 0);
      SharedFeed feed(shared, rows, options);
      Hogwild strategy(store);
      Train(own, model, feed, store, strategy, own_observer).ThrowIfFailed();
    } catch (...) {
      tables.Abandon(std::current_exception());
      const std::lock_guard lock(shared.mutex);
      shared.error = std::current_exception();
      throw;
    }
  });
}

}  // namespace rowhouse
