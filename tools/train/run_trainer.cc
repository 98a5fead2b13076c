#include "tools/train/run_trainer.h"

#include "tools/train/benchmark_log.h"
#include "tools/train/devices.h"
#include "tools/train/outputs.h"
#include "tools/train/supply.h"
#include "tools/train/team_member.h"
#include "worker/site/socket_site.h"

namespace rowhouse {
namespace {

void LoadAndTrain(const TrainOptions& given, Supply& supply, SocketSite& site) {
  OpenDevices(given);
  const Dataset& data = supply.LoadForTrainer();
  CheckOutputs(given, given.trainer.team.member == 0);
  const TrainOptions options = supply.Settle();
  const auto subject =
      Subject::For(options, DataShape::Of(data), data.names ? &*data.names : nullptr);
  const std::unique_ptr<Feed> feed = supply.rows().NewFeed(FeedPlanFor(options.trainer));
  TeamMember member(options, data, supply.rows(), *feed, *subject);
  options.servers ? site.Run(member.TrainOnServers(site)) : member.TrainLocally();
}

}  // namespace

void RunTrainer(const TrainOptions& options) {
  SocketSite site;
  Supply supply(options);
  try {
    LoadAndTrain(options, supply, site);
  } catch (const std::exception& error) {
    if (options.servers) LeaveJob(site, *options.servers, error.what());
    supply.Leave(error.what());
    throw;
  }
  site.Close(std::nullopt);
  supply.Leave("");
  PrintLine("finish training");
}

}  // namespace rowhouse
