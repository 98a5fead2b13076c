#include "worker/job/simulate.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "ps/table/table_set.h"
#include "worker/driver/loopback.h"
#include "worker/job/data_source.h"
#include "worker/job/federated_options.h"
#include "worker/job/outputs.h"
#include "worker/job/resolve.h"
#include "worker/job/roles.h"
#include "worker/job/round_recorder.h"
#include "worker/job/team_member.h"
#include "worker/reader/local_readers.h"

namespace rowhouse {
namespace {

struct SimulatedTrainer {
  SimulatedTrainer(JobPlan own, const Dataset& data, const TrainingRows& rows, Feed& feed,
                   const JobModel& model, Loopback& network, TrainCallbacks& callbacks)
      : plan(std::move(own)), work(plan, data, rows, feed, model, callbacks), driver(network) {}

  JobPlan plan;
  TeamMember work;
  LoopbackDriver driver;
};

struct SimulatedParticipant {
  SimulatedParticipant(Loopback& network, Loopback::Address scheduler, uint32_t trainer)
      : driver(network, {scheduler}),
        scheduler_client({"simulated", trainer, uint64_t{trainer} + 1}, driver.port()) {
    driver.Attach(scheduler_client);
  }

  LoopbackDriver driver;
  SchedulerClient scheduler_client;
};

// The first failure is the cause of any others, so nothing runs on after it.
class Tasks {
 public:
  void Run(LoopbackDriver& driver, const std::function<Task()>& start) {
    ++running_;
    driver.Run(Watch(start));
  }

  void Finish(Loopback& network) {
    network.RunUntil([this] { return running_ == 0 || error_; });
    if (error_) std::rethrow_exception(error_);
  }

 private:
  // `start` is called before the first wait.
  Task Watch(const std::function<Task()>& start) {
    try {
      co_await start();
    } catch (...) {
      if (!error_) error_ = std::current_exception();
    }
    --running_;
  }

  size_t running_ = 0;
  std::exception_ptr error_;
};

// Each trainer's rows: at hand, or through readers.
class AllRows {
 public:
  AllRows(const JobPlan& plan, const JobData& data, uint32_t readers) {
    const uint32_t trainers = plan.trainer.team.size;
    if (readers > 0) {
      readers_.emplace(ReadingOptions{ReadingTerms(plan)}, readers, trainers,
                       source_.emplace(PageSourceOf(data, plan)));
    }
    for (uint32_t id = 0; id < trainers; ++id) {
      const std::optional<InputShape> augmented = plan.AugmentedShape(data.DataOf(id));
      if (readers_) {
        auto remote = std::make_unique<RemoteRows>(readers_->Dial(id));
        remote->set_augmented(augmented.has_value());
        remote->set_takes_untagged(plan.traits.takes_untagged_rows);
        rows_.push_back(std::move(remote));
      } else {
        rows_.push_back(std::make_unique<LocalRows>(data.RowsOf(id), augmented));
      }
    }
  }

  const TrainingRows& operator[](uint32_t trainer) const { return *rows_[trainer]; }

 private:
  std::optional<PageSource> source_;
  std::optional<LocalReaders> readers_;
  std::vector<std::unique_ptr<TrainingRows>> rows_;
};

Summary RunTeam(const JobPlan& plan, const JobData& data, const AllRows& rows, Loopback& network,
                TrainCallbacks& callbacks) {
  const Dataset& first = data.DataOf(0);
  const JobModel model(plan, ShapeOf(first), &first);
  std::vector<std::unique_ptr<Feed>> feeds;
  std::deque<SimulatedTrainer> members;
  Tasks tasks;
  for (uint32_t id = 0; id < plan.trainer.team.size; ++id) {
    // Those who share local rows share the shuffle too, and so its memory.
    if (id == 0 || plan.trainer.split == DataSplit::kOwn || rows[id].cache() == nullptr) {
      feeds.push_back(rows[id].NewFeed(FeedPlanFor(plan.trainer)));
    }
    JobPlan own = plan;
    own.servers->client = own.trainer.team.member = id;
    own.quiet = id != 0;
    Path& snapshots = own.trainer.recovery.snapshots.storage.folder;
    if (!snapshots.empty()) snapshots.replace_filename(fmt::format("trainer_{}", id));
    SimulatedTrainer& member = members.emplace_back(std::move(own), data.DataOf(id), rows[id],
                                                    *feeds.back(), model, network, callbacks);
    tasks.Run(member.driver, [&] { return member.work.TrainOnServers(member.driver); });
  }
  tasks.Finish(network);
  Summary summary = members[0].work.summary();
  summary.examples = 0;
  for (const SimulatedTrainer& member : members) summary.examples += member.work.summary().examples;
  return summary;
}

Summary RunFederation(const JobPlan& plan, const JobData& data, const AllRows& rows,
                      Loopback& network, TrainCallbacks& callbacks) {
  const Dataset& first = data.DataOf(0);
  const Dataset* tested = data.ForScheduler(plan);
  RoundRecorder recorder(plan, tested, callbacks);
  JobPlan quiet = plan;
  quiet.quiet = true;
  ClientRecorder delegate(quiet, first, callbacks);
  Tasks tasks;

  LoopbackDriver driver(network);
  TrainerRegistry registry(TrainerRegistryOptionsFor(plan, tested), RoleAssigner({}, "", 0),
                           driver.port());
  driver.Attach(registry);
  tasks.Run(driver, [&] {
    return RunFederatedJob(SchedulerOptionsFor(plan, tested), driver, registry, recorder);
  });

  std::deque<SimulatedParticipant> clients;
  DataShape shape;
  for (uint32_t id = 0; id < plan.federation->trainers; ++id) {
    if (id == 0 || &data.DataOf(id) != &first) shape = ShapeOf(data.DataOf(id));
    SimulatedParticipant& client = clients.emplace_back(network, driver.port().address(), id);
    tasks.Run(client.driver, [&] {
      return Participate(ParticipantOptionsFor(quiet, id),
                         RegistrationFor(quiet, id, data.DataOf(id), shape, rows[id].count()),
                         rows[id], client.driver, client.scheduler_client, delegate);
    });
  }
  tasks.Finish(network);
  return recorder.summary();
}

}  // namespace

JobPlan PlanSimulation(JobConfig config) {
  config.all.Check(config.all.Tagged(JobConfig::kProcess | JobConfig::kCounts));
  PartitionByDefault(config);
  return Resolve(config, {{.size = static_cast<uint32_t>(*config.trainers)},
                          SessionOptions(),
                          {},
                          ReadOrigin(config)});
}

Summary Simulator::Run(const JobPlan& given, TrainCallbacks& callbacks) {
  const double earlier_cpu_seconds = CpuSeconds();
  const JobConfig& config = *given.config;
  OpenDevices(given);
  data_.Load(given);
  CheckOutputs(given, /*saves=*/true);
  JobPlan plan = Resolve(given, data_.DataOf(0), callbacks);
  plan.summary.clear();
  const AllRows rows(plan, data_, *config.readers);
  const auto servers = static_cast<uint32_t>(*config.pservers);
  std::vector<ShardOptions> shards(servers);
  for (uint32_t index = 0; index < servers; ++index) {
    shards[index] = {.shard = {index, servers},
                     .trainers = plan.trainer.team.size,
                     .memory_limit = TableMemoryLimit() / servers,
                     .tier = TierOptionsOf(config, index),
                     .snapshots = SnapshotPlanOf(config, "server", index)};
  }
  Loopback network(shards);
  plan.servers = {.servers = network.endpoints(), .trainers = plan.trainer.team.size};
  Summary summary =
      (plan.federation ? RunFederation : RunTeam)(plan, data_, rows, network, callbacks);
  summary.settings.push_back({"trainers", config.trainers.text()});
  summary.traffic_in_history = true;
  summary.earlier_cpu_seconds = earlier_cpu_seconds;
  return summary;
}

}  // namespace rowhouse
