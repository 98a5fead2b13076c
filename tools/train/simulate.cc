#include "tools/train/simulate.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "tools/train/auto_preset.h"
#include "tools/train/data_source.h"
#include "tools/train/outputs.h"
#include "tools/train/round_recorder.h"
#include "tools/train/run_federated.h"
#include "tools/train/team_member.h"
#include "worker/site/loopback.h"

namespace rowhouse {
namespace {

struct Trainer {
  Trainer(TrainOptions own, const Dataset& data, const RowCache& rows, Feed& feed,
          const Subject& subject, Loopback& network)
      : options(std::move(own)), work(options, data, rows, feed, subject), site(network) {}

  TrainOptions options;
  TeamMember work;
  LoopbackSite site;
};

struct Client {
  Client(Loopback& network, Loopback::Address scheduler, uint32_t trainer)
      : site(network, {scheduler}),
        line({"simulated", trainer, uint64_t{trainer} + 1}, site.port()) {
    site.Attach(line);
  }

  LoopbackSite site;
  Line line;
};

// The first failure is the cause of any others, so nothing runs on after it.
class Tasks {
 public:
  void Run(LoopbackSite& site, const std::function<Task()>& start) {
    ++running_;
    site.Run(Watch(start));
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

}  // namespace

void Simulator::Load(const TrainOptions& options) {
  const uint32_t trainers = options.trainer.team.size;
  if (data_.empty() && options.federation && !std::holds_alternative<TextOptions>(options.data)) {
    schedulers_data_ = LoadSchedulersData(options);
  }
  while (data_.size() < (NamesTrainers(options) ? trainers : 1))
    data_.push_back(LoadData(options, data_.size()));
  parts_.clear();
  if (options.partition) parts_ = SplitRows(data_[0].train, *options.partition, trainers);
}

Summary Simulator::Run(const TrainOptions& given, const std::vector<ShardOptions>& shards) {
  Load(given);
  CheckOutputs(given, /*saves=*/true);
  TrainOptions options = ChooseSettings(given, data_[0]);
  options.summary.clear();
  Loopback network(shards);
  options.servers = {.servers = network.endpoints(), .trainers = options.trainer.team.size};
  return options.federation ? RunFederation(options, network) : RunTeam(options, network);
}

Summary Simulator::RunTeam(const TrainOptions& options, Loopback& network) const {
  const auto subject =
      Subject::For(options, DataShape::Of(data_[0]), data_[0].names ? &*data_[0].names : nullptr);
  std::deque<ShuffledFeed> feeds;
  std::deque<Trainer> members;
  Tasks tasks;
  for (uint32_t id = 0; id < options.trainer.team.size; ++id) {
    // Those who share the rows share the shuffle too, and so its memory.
    if (id == 0 || options.trainer.split == DataSplit::kOwn) {
      feeds.emplace_back(RowsOf(id), options.trainer.seed, options.trainer.batch_size);
    }
    TrainOptions own = options;
    own.servers->client = own.trainer.team.member = id;
    own.quiet = id != 0;
    Path& snapshots = own.trainer.recovery.snapshots.storage.folder;
    if (!snapshots.empty()) snapshots.replace_filename(fmt::format("trainer_{}", id));
    Trainer& member = members.emplace_back(std::move(own), DataOf(id), RowsOf(id), feeds.back(),
                                           *subject, network);
    tasks.Run(member.site, [&] { return member.work.TrainOnServers(member.site); });
  }
  tasks.Finish(network);
  Summary summary = members[0].work.summary();
  summary.examples = 0;
  for (const Trainer& member : members) summary.examples += member.work.summary().examples;
  return summary;
}

Summary Simulator::RunFederation(const TrainOptions& options, Loopback& network) const {
  const bool is_text = std::holds_alternative<TextOptions>(options.data);
  const Dataset* tested = is_text ? data_.data() : schedulers_data_ ? &*schedulers_data_ : nullptr;
  RoundRecorder recorder(options, tested);
  TrainOptions quiet = options;
  quiet.quiet = true;
  ClientRecorder workshop(quiet, data_[0]);
  Tasks tasks;

  LoopbackSite site(network);
  Switchboard board(SwitchboardOptionsFor(options, tested), Recruiter({}, "", 0), site.port());
  site.Attach(board);
  tasks.Run(site, [&] { return Conduct(SchedulerOptionsFor(options), site, board, recorder); });

  std::deque<Client> clients;
  DataShape shape;
  for (uint32_t id = 0; id < options.federation->trainers; ++id) {
    if (id < data_.size()) shape = DataShape::Of(data_[id]);
    Client& client = clients.emplace_back(network, site.port().address(), id);
    tasks.Run(client.site, [&] {
      return Participate(ParticipantOptionsFor(quiet, id),
                         EnrolmentFor(quiet, id, DataOf(id), shape, RowsOf(id).rows()), RowsOf(id),
                         client.site, client.line, workshop);
    });
  }
  tasks.Finish(network);
  return recorder.summary();
}

}  // namespace rowhouse
