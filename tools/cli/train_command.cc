#include <glog/logging.h>

#include "ps/server/serve.h"
#include "ps/wire/zmq_transport.h"
#include "tools/cli/cluster_flags.h"
#include "tools/cli/commands.h"
#include "tools/cli/flags.h"
#include "tools/cli/job_flags.h"
#include "tools/cli/rank.h"
#include "tools/cli/role_request.h"
#include "tools/cli/simulation.h"
#include "tools/cli/train_flags.h"
#include "tools/metrics/monitor.h"
#include "tools/train/benchmark_log.h"
#include "tools/train/run_federated.h"
#include "tools/train/run_reader.h"
#include "tools/train/run_trainer.h"

namespace rowhouse {
namespace {

std::unique_ptr<Transport> ListenFor(const Endpoint& wanted) {
  const Endpoint address = ListeningAddressFromFlags(wanted);
  std::unique_ptr<Transport> transport = Listen(address, ServerKeysFromFlags());
  LOG_IF(INFO, address != wanted) << "listening on " << address.ToString();
  return transport;
}

void RunServer() {
  // It needs none of these, but a wrong one is better refused here than ignored.
  TrainOptionsFromFlags({.size = static_cast<uint32_t>(FLAGS_trainers)});
  ShardOptions options = ShardOptionsFromFlags();
  options.federated = IsFederated();
  options.job = GivenTableSettings();
  Serve(options, *ListenFor(OwnEndpoint()),
        {.on_ready = [] { PrintLine("run distribute training\nrun pserver"); },
         .window = ProcessWindow()});
}

void RunAsReader() {
  const TrainOptions options = WithPreset([] {
    TrainOptions job = TrainOptionsFromFlags({.size = static_cast<uint32_t>(FLAGS_trainers)});
    // So the preset's trials do not race, and all readers choose alike.
    job.servers.emplace();
    return job;
  });
  const std::unique_ptr<Transport> transport = ListenFor(OwnReaderEndpoint());
  PrintLine("run distribute training\nrun reader");
  RunReader(options, FromSeconds(FLAGS_timeout_secs), FromSeconds(FLAGS_startup_timeout_secs),
            *transport);
}

TrainOptions WithReaders(TrainOptions options) {
  if (!FlagGiven("reader_endpoints")) return options;
  options.readers = {ReadersFromFlags(), ReaderKeysFromFlags(), FromSeconds(FLAGS_timeout_secs),
                     FromSeconds(FLAGS_startup_timeout_secs)};
  return options;
}

TrainOptions OptionsFor(Role role, bool knows_servers) {
  if (role == Role::kLocal) return WithReaders(TrainOptionsFromFlags({}));
  SessionOptions session = TrainerSessionFromFlags();
  if (role == Role::kScheduler) session.client = 0;
  if (!knows_servers) session.servers.clear();
  TrainOptions options =
      TrainOptionsFromFlags({session.trainers, static_cast<uint32_t>(session.client)});
  options.servers = session;
  return WithReaders(options);
}

void RunAsScheduler() {
  if (!FlagGiven("strategy")) SetFlag("strategy", "fedavg");
  if (!IsFederated()) RefuseFlag("strategy", "a scheduler conducts only fedavg");
  const RoleAssigner assigner = RoleAssignerFromFlags();
  const bool knows_servers = !assigner.servers().empty();
  const TrainOptions options =
      WithPreset([=] { return OptionsFor(Role::kScheduler, knows_servers); });
  WarnOfIdleFlags();
  NoteUnknownHosts(options.servers->servers);
  NoteUnknownHosts(ReadersFromFlags());
  RunScheduler(options, assigner, [] {
    std::unique_ptr<Transport> transport = ListenFor(SchedulerEndpoint());
    PrintLine("run distribute training\nrun scheduler");
    return transport;
  });
}

void RunAsTrainer(Role role) {
  const TrainOptions options = WithPreset([=] { return OptionsFor(role, true); });
  if (options.trainer.team.member == 0) WarnOfIdleFlags();
  if (options.servers) NoteUnknownHosts(options.servers->servers);
  if (options.federation) NoteUnknownHosts({SchedulerEndpoint()});
  NoteUnknownHosts(ReadersFromFlags());
  PrintLine(options.servers ? "run distribute training\nrun trainer" : "run local training");
  options.federation ? RunParticipant(options, {SchedulerEndpoint(), SchedulerKeysFromFlags()})
                     : RunTrainer(options);
}

void RunLocalFederation() {
  RefuseIfGiven({"reader_endpoints"},
                "a local federated run reads its own data; give --role, or use `launch --readers`");
  SimulationFromFlags();
  WarnOfIdleFlags();
  PrintLine("run local training");
  Simulator simulator;
  const std::string summary = Simulate(simulator);
  if (!FLAGS_summary.empty()) PublishFile(SystemDisk(), FLAGS_summary, summary);
  PrintLine("finish training");
}

FlagNames AllFlags() {
  return AllOf(
      {TrainFlags(), PlacementFlags(), {"job", "trainers", "pservers", "readers"}, ProcessFlags()});
}

void Train(const Operands& /*operands*/) {
  const std::unique_ptr<Engine> engine = EngineFromFlags();
  if (engine) {
    const std::vector<Settings> places = PlacesFromEngine(*engine);
    if (places.size() > 1) return RunInPlaces(places, AllFlags());
    for (const auto& [name, value] : places.front()) SetFlag(name, value);
  }
  TakeFlagsFromJobAndEnvironment();
  ServeMetricsFromFlags();
  std::optional<ReservedPort> port;
  if (RoleFromFlags() == Role::kAuto) TakeFlagsFromScheduler(port);
  if (FlagGiven("readers") && std::ssize(ReadersFromFlags()) != FLAGS_readers)
    RefuseFlag("readers", "give --reader_endpoints for each, or use `launch` or --role=auto");
  const Role role = RoleFromFlags();
  if (role == Role::kServer) return RunServer();
  if (role == Role::kReader) return RunAsReader();
  if (role == Role::kScheduler) return RunAsScheduler();
  if (role == Role::kLocal && IsFederated()) return RunLocalFederation();
  RunAsTrainer(role);
}

}  // namespace

Command TrainCommand() {
  return {.name = "train",
          .summary = "Train a model, alone or as one process of a job",
          .usage = "[FLAGS]",
          .example = "--input=train.csv --test_input=test.csv --model_dir=model",
          .flags = AllFlags(),
          .run = Train};
}

}  // namespace rowhouse
