// The real training loop under each strategy, on a made-up network, with a model that only counts.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <numeric>

#include "tests/support/network.h"
#include "worker/store/remote_store.h"
#include "worker/trainer.h"

namespace rowhouse {
namespace {

using namespace std::chrono_literals;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::UnorderedElementsAreArray;

constexpr Faults kStorm{.drop = 0.1F, .repeat = 0.1F, .delay = 0.3F};

// Every example has these words, which lie on all shards, and one of its own.
constexpr std::array<Key, 6> kCommonWords = {0, 2, 4, 6, 8, 10};
constexpr uint32_t kFirstOwnWord = 100;

// For each trainer, how many of its batches some parameters hold.
using Counts = std::vector<float>;

// A table with a column for each trainer. A batch of one example reads the rows of its words, and
// adds 1 to this trainer's column in those of the even words.
class Tally final : public Model {
 public:
  explicit Tally(Team team)
      : team_(team), tables_{{.name = "tally", .width = team.size, .optimizer = {.rate = 1}}} {}

  const std::vector<TableSpec>& Tables() const override { return tables_; }
  std::unique_ptr<Computation> NewComputation() const override {
    return std::make_unique<Counting>(*this);
  }

  // The least that each batch so far found in a common row.
  mutable std::vector<Counts> seen;

 private:
  struct Counting final : Computation {
    explicit Counting(const Tally& model) : model(model) {}

    void Prepare(std::span<const Example> batch) override {
      keys.assign(batch[0].words.begin(), batch[0].words.end());
    }
    std::span<const Key> Keys(size_t /*table*/) const override { return keys; }

    Score Run(std::span<const TableView> parameters, std::span<Gradient> gradients) override {
      const auto [size, member] = model.team_;
      Counts& least = model.seen.emplace_back(size, INFINITY);
      for (const float* row : parameters[0].rows.first(kCommonWords.size())) {
        for (uint32_t id = 0; id < size; ++id) least[id] = std::min(least[id], row[id]);
      }
      auto& [pushed, values] = gradients[0];
      pushed = keys;
      std::erase_if(pushed, [](Key key) { return key % 2 == 1; });
      values.assign(pushed.size() * size, 0);
      for (size_t i = 0; i < pushed.size(); ++i) values[i * size + member] = -1;
      return {.examples = 1};
    }

    const Tally& model;
    std::vector<Key> keys;
  };

  Team team_;
  std::vector<TableSpec> tables_;
};

RowCache Rows(uint32_t count) {
  RowCache rows;
  for (uint32_t row = 0; row < count; ++row) {
    std::vector<uint32_t> words(kCommonWords.begin(), kCommonWords.end());
    words.push_back(kFirstOwnWord + row);
    rows.Add({std::array{0U}, words});
  }
  return rows;
}

// A trainer, and what it would have saved.
struct Member final : Observer {
  Member(Network& network, const TrainerOptions& options, uint32_t row_count)
      : model(options.team),
        rows(Rows(row_count)),
        session(network.Connect({.client = options.team.member})),
        store(session),
        task(Train(options, model, rows, store, *this)) {}

  void PassStarted(uint32_t /*pass*/) override {}
  void BatchDone(uint32_t /*pass*/, uint64_t /*batch*/, const Score& /*score*/) override {}
  Task PassDone(uint32_t /*pass*/, Score /*score*/, Store& shared,
                std::span<const TableSpec> tables) override {
    Exchange pull;
    pull.pulls.push_back({tables.data(), kCommonWords});
    Transfer transfer;
    co_await shared.Run(pull, transfer);
    saved.clear();
    for (const float* row : transfer.views[0].rows) saved.emplace_back(row, row + tables[0].width);
  }

  size_t batches() const { return model.seen.size(); }

  Tally model;
  RowCache rows;
  Session& session;
  RemoteStore store;
  // The common rows after the latest pass.
  std::vector<Counts> saved;
  // Its session still answers, as that of a slow trainer does.
  bool paused = false;
  Task task;
};

// Three shards, and a trainer for each number of rows.
class TallyJob {
 public:
  TallyJob(TrainerOptions options, const std::vector<uint32_t>& rows, uint64_t seed = 1,
           Faults faults = {}, DataSplit split = DataSplit::kOwn)
      : network_({.shard = {.count = 3}}, seed, faults) {
    options.split = split;
    options.team.size = rows.size();
    for (const uint32_t count : rows) {
      options.team.member = members_.size();
      members_.emplace_back(network_, options, count);
    }
  }

  Member& operator[](size_t id) { return members_[id]; }
  Network& network() { return network_; }

  void RunUntil(const std::function<bool()>& condition) {
    network_.RunUntil([&] {
      for (Member& member : members_) {
        if (member.paused || member.task.done() || !member.store.awaited().done()) continue;
        member.store.Resume();
        member.task.ThrowIfFailed();
      }
      return condition();
    });
  }

  void RunFor(Duration duration) {
    const Duration end = network_.now() + duration;
    RunUntil([&] { return network_.now() >= end; });
  }

  // Returns the common rows as trainer 0 last saved them.
  const std::vector<Counts>& Finish() {
    RunUntil([&] { return std::ranges::all_of(members_, &Task::done, &Member::task); });
    return members_[0].saved;
  }

 private:
  Network network_;
  std::deque<Member> members_;
};

constexpr StrategyChoice kSync{.name = "sync"};
constexpr StrategyChoice kAsync{.name = "async"};
constexpr StrategyChoice Ssp(uint32_t staleness) { return {.name = "ssp", .staleness = staleness}; }
constexpr StrategyChoice Geo(uint32_t local_steps) {
  return {.name = "geo", .local_steps = local_steps};
}

TEST(Async, GoesOnToTheEndOfThePassBesideAPausedTrainer) {
  TallyJob job({.passes = 2, .strategy = kAsync}, {100, 100});
  job.RunUntil([&] { return job[1].batches() >= 10; });
  job[1].paused = true;
  job.RunFor(1h);
  EXPECT_EQ(job[0].batches(), 100);
  EXPECT_LT(job[1].batches(), 20);
  job[1].paused = false;
  EXPECT_THAT(job.Finish(), Each(ElementsAre(200, 200)));
}

TEST(Async, ComputesEachBatchWhileTheLastPushIsUnderWay) {
  TallyJob job({.strategy = kAsync}, {5});
  job.Finish();
  EXPECT_EQ(job[0].model.seen, (std::vector<Counts>{{0}, {0}, {1}, {2}, {3}}));
}

TEST(Ssp, StopsExactlyAtItsBoundBesideAPausedTrainer) {
  for (const uint32_t staleness : {0, 1, 2, 3, 40}) {
    TallyJob job({.strategy = Ssp(staleness)}, {100, 100, 100}, staleness, kStorm);
    job.RunUntil([&] { return job[1].batches() >= 10; });
    job[1].paused = true;
    job.RunFor(1h);
    EXPECT_EQ(job[0].batches(), job[1].batches() + staleness + 1) << "staleness " << staleness;
    EXPECT_EQ(job[2].batches(), job[0].batches());
    job[1].paused = false;
    EXPECT_THAT(job.Finish(), Each(ElementsAre(100, 100, 100)));
  }
}

TEST(Ssp, NoBatchLacksMoreStepsThanTheBoundWhateverTheNetworkDoes) {
  for (const uint32_t staleness : {0, 1, 2, 5}) {
    float most_lacking = 0;
    for (uint64_t seed = 0; seed < 10; ++seed) {
      TallyJob job({.passes = 2, .strategy = Ssp(staleness)}, {40, 40, 40}, seed, kStorm);
      job.Finish();
      for (size_t id = 0; id < 3; ++id) {
        float step = 0;
        for (const Counts& seen : job[id].model.seen) {
          most_lacking = std::max(most_lacking, step++ - std::ranges::min(seen));
        }
      }
    }
    EXPECT_EQ(most_lacking, staleness);
  }
}

TEST(Strategies, CombineTrainersOfTenSevenAndNoBatchesAsTheyDefine) {
  const std::vector<std::pair<StrategyChoice, Counts>> cases = {
      {kSync, {7 / 2.0 + 3, 7 / 2.0, 0}},
      {kAsync, {10, 7, 0}},
      {Ssp(0), {10, 7, 0}},
      {Ssp(2), {10, 7, 0}},
      // Rounds of 4, 4 and 2 steps; the last is trainer 0's alone.
      {Geo(4), {8 / 2.0 + 2, 7 / 2.0, 0}},
      {Geo(100), {10 / 2.0, 7 / 2.0, 0}}};
  for (const auto& [strategy, counts] : cases) {
    for (uint64_t seed = 0; seed < 10; ++seed) {
      TallyJob job({.strategy = strategy}, {10, 7, 0}, seed, kStorm);
      EXPECT_THAT(job.Finish(), Each(counts)) << "seed " << seed;
    }
  }
}

TEST(Strategies, StretchAScheduleOverTheStepsThatTheOptimiserTakes) {
  // Over n steps, the rates 1, 1 - 1/n, ... add up to (n + 1) / 2.
  const auto sum_of_rates = [](StrategyChoice strategy, const std::vector<uint32_t>& rows,
                               DataSplit split) {
    TallyJob job({.passes = 2, .strategy = strategy, .schedule = {.decay = true}}, rows, 1, {},
                 split);
    const Counts counts = job.Finish()[0];
    return std::reduce(counts.begin(), counts.end());
  };
  const auto over_steps = [](float steps) { return FloatNear((steps + 1) / 2, 1e-4); };
  for (const StrategyChoice strategy : {kAsync, Ssp(1)}) {
    EXPECT_THAT(sum_of_rates(strategy, {10, 7, 0}, DataSplit::kOwn), over_steps(2 * 17));
    EXPECT_THAT(sum_of_rates(strategy, {10, 10, 10}, DataSplit::kShared), over_steps(2 * 10));
  }
  for (const StrategyChoice strategy : {kSync, Geo(2)}) {
    EXPECT_THAT(sum_of_rates(strategy, {10, 6, 0}, DataSplit::kOwn), over_steps(2 * 10));
    EXPECT_THAT(sum_of_rates(strategy, {12, 12, 12}, DataSplit::kShared), over_steps(2 * 4));
  }
}

TEST(Schedule, WarmsUpAndDropsAtItsSharesOfTheRun) {
  TallyJob job({.passes = 2, .schedule = {.warmup = 0.2, .drops = {0.5, 0.8}}}, {5});
  EXPECT_THAT(job.Finish(), Each(ElementsAre(FloatNear(0.5 + 4 * 1 + 3 * 0.1 + 2 * 0.01, 1e-5))));
}

TEST(Geo, StartsEachRoundFromWhatAllTrainersHaveLearnt) {
  TallyJob job({.strategy = Geo(2)}, {5, 5});
  job.Finish();
  EXPECT_EQ(job[0].model.seen, (std::vector<Counts>{{0, 0}, {1, 0}, {1, 1}, {2, 1}, {2, 2}}));
}

TEST(Geo, PushesOnlyTheRowsThatChanged) {
  TallyJob job({.strategy = Geo(3)}, {8, 5});
  job.Finish();
  // A shard has a row for each key that was ever pushed, if only with zeros.
  std::vector<Key> held;
  for (std::optional<ScanCursor> from = ScanCursor(); from;) {
    const auto scan = job[0].session.Scan(job[0].model.Tables()[0], *from);
    job.network().Await(scan);
    held.insert(held.end(), scan->keys().begin(), scan->keys().end());
    from = scan->rest();
  }
  EXPECT_THAT(held, UnorderedElementsAreArray({0, 2, 4, 6, 8, 10, 100, 102, 104, 106}));
}

TEST(Geo, ARoundsTrafficDoesNotGrowWithTheTable) {
  TallyJob job({.strategy = Geo(100)}, {3000});
  const auto bytes_of_five_rounds_from = [&](size_t batch) {
    job.RunUntil([&] { return job[0].batches() >= batch; });
    const uint64_t before = job.network().bytes_sent();
    job.RunUntil([&] { return job[0].batches() >= batch + 500; });
    return static_cast<double>(job.network().bytes_sent() - before);
  };
  const double early = bytes_of_five_rounds_from(100);
  EXPECT_NEAR(bytes_of_five_rounds_from(2400), early, early / 10);
}

}  // namespace
}  // namespace rowhouse
