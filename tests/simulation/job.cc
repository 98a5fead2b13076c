#include "tests/simulation/job.h"

#include <numeric>

#include "ps/base/bytes.h"
#include "ps/wire/job_errors.h"
#include "tests/simulation/toy_model.h"
#include "worker/store/remote_store.h"
#include "worker/trainer.h"

namespace rowhouse {
namespace {

// The pushes that an async or ssp trainer may have under way.
constexpr uint32_t kInFlight = 2;

struct Recipe {
  static Recipe Draw(Random& random) {
    const auto from_one_to = [&](uint32_t most) { return FromOneTo(most, random); };
    const std::array<StrategyChoice, 4> strategies = {
        {{.name = "sync"},
         {.name = "geo", .local_steps = from_one_to(3)},
         {.name = "async"},
         {.name = "ssp", .staleness = from_one_to(3) - 1}}};
    Recipe recipe{.shards = from_one_to(3), .examples = 20 + from_one_to(20)};
    recipe.trainer = {.team = {.size = from_one_to(3)},
                      .passes = from_one_to(3),
                      .seed = random.Next(),
                      .strategy = strategies[random.Below(strategies.size())]};
    recipe.pace = {.steps = 1 + from_one_to(5), .keep = from_one_to(3)};
    if (random.Below(4) == 0) recipe.pace.interval = std::chrono::seconds(from_one_to(5));
    return recipe;
  }

  uint32_t trainers() const { return trainer.team.size; }
  uint64_t steps_of_pass() const { return (examples + trainers() - 1) / trainers(); }
  bool exact() const { return !trainer.strategy.rejoins(); }
  bool geo() const { return trainer.strategy.name == "geo"; }
  // Under geo, a snapshot waits for the end of a round.
  uint64_t interval() const { return pace.steps + (geo() ? trainer.strategy.local_steps - 1 : 0); }

  uint32_t shards = 1;
  uint32_t examples = 0;
  TrainerOptions trainer{};
  SnapshotPace pace{};
};

// What a pass ended with.
struct Result {
  std::vector<std::string> table_bytes;
  double loss = 0;

  bool operator==(const Result&) const = default;
};

// What outlasts the processes of one run.
struct Record {
  // For each pass, every result that a trainer saw.
  std::map<uint32_t, std::vector<Result>> results;
  uint64_t furthest_step = 0;
  uint64_t most_replayed = 0;
  // Whether a server died, or a trainer of which the servers knew no step.
  bool must_roll_back = false;
  bool rolled_back = false;
  // A trainer has passed the last barrier. A process that missed it may now wait in vain.
  bool work_done = false;
  // A hampered server has failed the job, which is to be started again.
  bool stopped = false;
};

bool ComesOfHampering(std::string_view failure) {
  return failure.find("Input/output error") != std::string_view::npos ||
         failure.find("that tables may take") != std::string_view::npos;
}

class JobServer final : public ServerProgram {
 public:
  JobServer(World& world, uint32_t index, Record& record)
      : ServerProgram(world, index, {}), record_(record) {}

 private:
  void Start() override {
    const bool restarts = std::exchange(started_, true);
    record_.must_roll_back |= restarts;
    disk().FailReadAfter(FaultyDisk::kNever, 0);
    if (restarts && world().HampersAStart()) {
      if (StartHampered(power())) return;
      CheckSnapshotsUntouched();
    }
    ServerProgram::Start();
  }

  bool Step() override {
    if (const auto& failure = shard().failure(); failure && shard().finished()) {
      if (!record_.work_done && ComesOfHampering(failure->text)) return record_.stopped = true;
      Require(record_.work_done, "{} failed: {}", name(), failure->text);
      world().Note("server gave up after the work was done", failure->text);
    }
    return !shard().finished();
  }

  Record& record_;
  bool started_ = false;
};

// Does what RunTrainer does, without blocking.
class JobTrainer final : public Program, Observer {
 public:
  JobTrainer(World& world, uint32_t id, const Recipe& recipe, Record& record)
      : Program(world, "trainer", id),
        recipe_(recipe),
        record_(record),
        rows_(ToyModel::Examples(recipe.examples)) {}

 private:
  struct Attempt {
    Attempt(JobTrainer& trainer, const SessionOptions& joining, const TrainerOptions& options)
        : network(trainer.world().network()),
          session(network.Connect(joining, trainer.power())),
          store(session),
          task(Train(options, trainer.model_, trainer.rows_, store, trainer)) {}
    ~Attempt() { network.Kill(session); }

    Network& network;
    Session& session;
    RemoteStore store;
    Task task;
    bool training = false;
  };

  void Start() override {
    record_.must_roll_back |= std::exchange(started_, true) && !has_stepped_;
    has_trained_ = false;
    Join(0);
  }

  void Join(uint64_t least_generation) {
    TrainerOptions options = recipe_.trainer;
    options.team.member = number();
    options.recovery = {Plan(recipe_.pace), {{"model", "toy"}}, has_trained_, &world()};
    options.recovery.unique_number = [this] { return world().random().Next(); };
    SessionOptions joining{.client = number(),
                           .trainers = recipe_.trainers(),
                           .job = options.recovery.job,
                           .least_generation = least_generation,
                           .may_rejoin = options.strategy.rejoins()};
    if (least_generation > 0) joining.startup_timeout = 2 * joining.timeout;
    attempt_.emplace(*this, joining, options);
  }

  bool Step() override {
    while (!attempt_->task.done() && attempt_->store.awaited().done()) attempt_->store.Resume();
    if (!attempt_->task.done() || !disk().has_power()) return true;
    try {
      attempt_->task.ThrowIfFailed();
      record_.work_done = true;
    } catch (const JobDoneError&) {
      Require(record_.work_done, "{} was told too early that the job is done", name());
      world().Note("trainer came back to a finished job", name());
    } catch (const RolledBackError& error) {
      Require(attempt_->store.state().durable, "{} gave up: {}", name(), error.what());
      world().Note("trainer rolled back", fmt::format("{}: {}", name(), error.what()));
      record_.rolled_back = true;
      Join(attempt_->store.state().generation + 1);
      return true;
    } catch (const Error& error) {
      if (!record_.work_done && ComesOfHampering(error.what())) return record_.stopped = true;
      Require(record_.work_done, "{} failed: {}", name(), error.what());
      world().Note("trainer gave up after the work was done", error.what());
      attempt_->session.Leave(error.what());
      return false;
    }
    world().Note("trainer finished", name());
    attempt_->session.Leave(std::nullopt);
    return false;
  }

  void Die() override { attempt_.reset(); }

  const char* Occupation() const override {
    return !attempt_->training && world().crashes() > 1 ? "recovering" : nullptr;
  }

  void PassStarted(uint32_t /*pass*/) override {
    if (!std::exchange(attempt_->training, true) && attempt_->store.state().rejoined) {
      world().Note("trainer rejoined", name());
    }
  }

  void BatchDone(uint32_t pass, uint64_t batch, const Score& /*score*/) override {
    world().AllowFullDisks();  // a job rightly refuses to start on one
    has_trained_ = true;
    const uint64_t step = pass * recipe_.steps_of_pass() + batch;
    has_stepped_ |= step >= kInFlight;
    record_.furthest_step = std::max(record_.furthest_step, step);
    record_.most_replayed = std::max(record_.most_replayed, record_.furthest_step - step);
  }

  Task PassDone(uint32_t pass, Score score, Store& store,
                std::span<const TableSpec> tables) override {
    std::vector<Key> keys(std::max(recipe_.examples, ToyModel::kWords));
    std::iota(keys.begin(), keys.end(), 0);
    Exchange exchange;
    for (const TableSpec& table : tables) {
      exchange.pulls.push_back({&table});
      if (table.kind == TableKind::kSparse) exchange.pulls.back().keys = keys;
    }
    Transfer transfer;
    co_await store.Run(exchange, transfer);
    Result result{{}, score.loss};
    for (const ViewScratch& pulled : transfer.scratch) {
      result.table_bytes.emplace_back(AsBytes(pulled.values));
    }
    record_.results[pass].push_back(std::move(result));
  }

  const Recipe& recipe_;
  Record& record_;
  const ToyModel model_;
  const RowCache rows_;
  std::optional<Attempt> attempt_;
  bool has_trained_ = false;
  // These two outlast a crash.
  bool started_ = false;
  bool has_stepped_ = false;
};

struct Run {
  Run(const Recipe& recipe, const Luck& luck, uint64_t seed, Events& events) {
    World world({.shard = {.count = recipe.shards}, .trainers = recipe.trainers()}, luck, seed,
                events);
    for (uint32_t id = 0; id < recipe.shards; ++id) world.Launch<JobServer>(id, record);
    for (uint32_t id = 0; id < recipe.trainers(); ++id)
      world.Launch<JobTrainer>(id, recipe, record);
    world.RunUntil([&] {
      if (std::exchange(record.stopped, false)) {
        world.Note("job stopped by a hampered server");
        world.KillAll();
      }
      return world.all_exited();
    });
    Require(record.results.size() == recipe.trainer.passes, "a pass never ended");
    turns = world.turns();
    crashes = world.crashes();
  }

  Record record;
  uint64_t turns = 0;
  uint32_t crashes = 0;
};

void CheckSameBits(const Run& run, const Run& unharmed) {
  for (const auto& [pass, results] : run.record.results) {
    for (const Result& result : results) {
      Require(result == unharmed.record.results.at(pass)[0],
              "pass {} did not end as in the unharmed run", pass);
    }
  }
}

void CheckTally(const Run& run, const Recipe& recipe) {
  const auto& [last_pass, results] = *run.record.results.rbegin();
  const int passes = static_cast<int>(last_pass) + 1;
  uint32_t lost = 0;
  uint32_t repeated = 0;
  for (const float count : ItemsIn<float>(results.back().table_bytes[ToyModel::kTally])) {
    const int surplus = static_cast<int>(count) - passes;
    Require(surplus <= static_cast<int>(run.crashes),
            "an example was learnt {} times in {} passes with {} crashes", count, passes,
            run.crashes);
    (surplus < 0 ? lost : repeated) += std::abs(surplus);
  }
  const uint32_t chances = run.crashes * recipe.trainers();
  Require(lost <= kInFlight * chances, "{} crashes lost {} batches", run.crashes, lost);
  const StrategyChoice& strategy = recipe.trainer.strategy;
  if (strategy.name != "ssp") return;
  Require(repeated <= (strategy.staleness + 2 * kInFlight) * chances,
          "{} crashes repeated {} batches", run.crashes, repeated);
}

}  // namespace

void SimulateJob(uint64_t seed, Events& events) {
  Random random(seed);
  const Recipe recipe = Recipe::Draw(random);
  Events unused;
  const Run unharmed(recipe, {}, seed, unused);
  Luck luck = Luck::Draw(random, unharmed.turns);
  // Only there would a lost snapshot show, as more steps to replay.
  luck.hampers_starts &= recipe.exact();
  const Run run(recipe, luck, random.Next(), events);
  const Record& record = run.record;
  if (!recipe.exact()) {
    Require(record.must_roll_back || !record.rolled_back, "a trainer's restart caused a rollback");
    return CheckTally(run, recipe);
  }
  CheckSameBits(run, unharmed);
  events["jobs that replayed steps to the same bits"] += record.most_replayed > 1 ? 1 : 0;
  Require(luck.fills_disks || record.most_replayed <= 2 * recipe.interval(),
          "{} steps were replayed, with a snapshot every {}", record.most_replayed,
          recipe.interval());
}

}  // namespace rowhouse
