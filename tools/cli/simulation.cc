#include "tools/cli/simulation.h"

#include "ps/table/table_set.h"
#include "ps/wire/limits.h"
#include "tools/cli/cluster_flags.h"
#include "tools/cli/flags.h"
#include "tools/cli/shared_flags.h"
#include "tools/cli/snapshot_flags.h"
#include "tools/cli/train_flags.h"

namespace rowhouse {

TrainOptions SimulationFromFlags() {
  CheckProcessFlags();
  CheckFlagRange("trainers", 1, kLargestGroup);
  CheckFlagRange("pservers", 1, kMostServers);
  CheckFlagRange("readers", 0, kMostServers);
  PartitionByDefault();
  return WithPreset([] {
    TrainOptions options = TrainOptionsFromFlags({.size = static_cast<uint32_t>(FLAGS_trainers)});
    options.servers.emplace();
    return options;
  });
}

std::string Simulate(Simulator& simulator) {
  const double earlier_cpu_seconds = CpuSeconds();
  const TrainOptions options = SimulationFromFlags();
  const auto servers = static_cast<uint32_t>(FLAGS_pservers);
  std::vector<ShardOptions> shards(servers);
  for (uint32_t index = 0; index < servers; ++index) {
    shards[index] = {.shard = {index, servers},
                     .trainers = options.trainer.team.size,
                     .memory_limit = TableMemoryLimit() / servers,
                     .snapshots = SnapshotPlanFromFlags("server", index)};
  }
  Summary summary = simulator.Run(options, shards, FLAGS_readers);
  summary.settings.push_back({"trainers", std::to_string(FLAGS_trainers)});
  summary.traffic_in_history = true;
  summary.earlier_cpu_seconds = earlier_cpu_seconds;
  return summary.ToJson();
}

}  // namespace rowhouse
