#include "tools/train/run_trainer.h"

#include "tools/train/auto_preset.h"
#include "tools/train/benchmark_log.h"
#include "tools/train/data_source.h"
#include "tools/train/outputs.h"
#include "tools/train/team_member.h"
#include "worker/site/socket_site.h"

namespace rowhouse {
namespace {

void LoadAndTrain(const TrainOptions& given, SocketSite& site) {
  const Dataset data = LoadOwnData(given);
  CheckOutputs(given, given.trainer.team.member == 0);
  const TrainOptions options = ChooseSettings(given, data);
  const auto subject =
      Subject::For(options, DataShape::Of(data), data.names ? &*data.names : nullptr);
  ShuffledFeed feed(data.train, options.trainer.seed, options.trainer.batch_size);
  TeamMember member(options, data, data.train, feed, *subject);
  options.servers ? site.Run(member.TrainOnServers(site)) : member.TrainLocally();
}

}  // namespace

void RunTrainer(const TrainOptions& options) {
  SocketSite site;
  try {
    LoadAndTrain(options, site);
  } catch (const std::exception& error) {
    if (options.servers) LeaveJob(site, *options.servers, error.what());
    throw;
  }
  site.Close(std::nullopt);
  PrintLine("finish training");
}

}  // namespace rowhouse
