#include "tools/train/simulate.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "tools/train/augmentation.h"
#include "tools/train/auto_preset.h"
#include "tools/train/devices.h"
#include "tools/train/outputs.h"
#include "tools/train/round_recorder.h"
#include "tools/train/run_federated.h"
#include "tools/train/run_reader.h"
#include "tools/train/supply.h"
#include "tools/train/team_member.h"
#include "worker/driver/loopback.h"
#include "worker/reader/local_readers.h"

namespace rowhouse {
namespace {

struct Trainer {
  Trainer(TrainOptions own, const Dataset& data, const TrainingRows& rows, Feed& feed,
          const Subject& subject, Loopback& network)
      : options(std::move(own)), work(options, data, rows, feed, subject), driver(network) {}

  TrainOptions options;
  TeamMember work;
  LoopbackDriver driver;
};

struct Client {
  Client(Loopback& network, Loopback::Address scheduler, uint32_t trainer)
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
  AllRows(const TrainOptions& options, const JobData& data, uint32_t readers) {
    const uint32_t trainers = options.trainer.team.size;
    if (readers > 0) {
      readers_.emplace(ReadingOptions{ReadingTerms(options)}, readers, trainers,
                       source_.emplace(PageSourceOf(data, options)));
    }
    for (uint32_t id = 0; id < trainers; ++id) {
      const std::optional<InputShape> augmented = AugmentedShape(options, data.DataOf(id));
      if (readers_) {
        auto remote = std::make_unique<RemoteRows>(readers_->Dial(id));
        remote->set_augmented(augmented.has_value());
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

Summary RunTeam(const TrainOptions& options, const JobData& data, const AllRows& rows,
                Loopback& network) {
  const Dataset& first = data.DataOf(0);
  const auto subject =
      Subject::For(options, DataShape::Of(first), first.names ? &*first.names : nullptr);
  std::vector<std::unique_ptr<Feed>> feeds;
  std::deque<Trainer> members;
  Tasks tasks;
  for (uint32_t id = 0; id < options.trainer.team.size; ++id) {
    // Those who share local rows share the shuffle too, and so its memory.
    if (id == 0 || options.trainer.split == DataSplit::kOwn || rows[id].cache() == nullptr) {
      feeds.push_back(rows[id].NewFeed(FeedPlanFor(options.trainer)));
    }
    TrainOptions own = options;
    own.servers->client = own.trainer.team.member = id;
    own.quiet = id != 0;
    Path& snapshots = own.trainer.recovery.snapshots.storage.folder;
    if (!snapshots.empty()) snapshots.replace_filename(fmt::format("trainer_{}", id));
    Trainer& member = members.emplace_back(std::move(own), data.DataOf(id), rows[id], *feeds.back(),
                                           *subject, network);
    tasks.Run(member.driver, [&] { return member.work.TrainOnServers(member.driver); });
  }
  tasks.Finish(network);
  Summary summary = members[0].work.summary();
  summary.examples = 0;
  for (const Trainer& member : members) summary.examples += member.work.summary().examples;
  return summary;
}

Summary RunFederation(const TrainOptions& options, const JobData& data, const AllRows& rows,
                      Loopback& network) {
  const Dataset& first = data.DataOf(0);
  const Dataset* tested = data.ForScheduler(options);
  RoundRecorder recorder(options, tested);
  TrainOptions quiet = options;
  quiet.quiet = true;
  ClientRecorder delegate(quiet, first);
  Tasks tasks;

  LoopbackDriver driver(network);
  TrainerRegistry registry(TrainerRegistryOptionsFor(options, tested), RoleAssigner({}, "", 0),
                           driver.port());
  driver.Attach(registry);
  tasks.Run(driver, [&] {
    return RunFederatedJob(SchedulerOptionsFor(options, tested), driver, registry, recorder);
  });

  std::deque<Client> clients;
  DataShape shape;
  for (uint32_t id = 0; id < options.federation->trainers; ++id) {
    if (id == 0 || &data.DataOf(id) != &first) shape = DataShape::Of(data.DataOf(id));
    Client& client = clients.emplace_back(network, driver.port().address(), id);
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

Summary Simulator::Run(const TrainOptions& given, const std::vector<ShardOptions>& shards,
                       uint32_t readers) {
  OpenDevices(given);
  data_.Load(given);
  CheckOutputs(given, /*saves=*/true);
  TrainOptions options =
      ResolveAugmentation(ChooseSettings(given, data_.DataOf(0)), data_.DataOf(0));
  options.summary.clear();
  const AllRows rows(options, data_, readers);
  Loopback network(shards);
  options.servers = {.servers = network.endpoints(), .trainers = options.trainer.team.size};
  return options.federation ? RunFederation(options, data_, rows, network)
                            : RunTeam(options, data_, rows, network);
}

}  // namespace rowhouse
