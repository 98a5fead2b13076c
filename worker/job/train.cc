#include "worker/job/train.h"

#include <glog/logging.h>

#include "ps/base/current_job.h"
#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "ps/server/serve.h"
#include "worker/job/cluster.h"
#include "worker/job/idle_settings.h"
#include "worker/job/resolve.h"
#include "worker/job/roles.h"
#include "worker/job/simulate.h"

namespace rowhouse {
namespace {

std::unique_ptr<Transport> ListenAndSay(const JobConfig& config, const Endpoint& wanted) {
  OpenPort port = ListenFor(config, wanted);
  LOG_IF(INFO, port.address != wanted) << "listening on " << port.address.ToString();
  return std::move(port.transport);
}

Placement PlacementOf(const JobConfig& config, Role role) {
  Placement placement{.origin = ReadOrigin(config)};
  if (role != Role::kLocal) {
    SessionOptions& session = placement.servers.emplace(TrainerSessionOf(config));
    if (role == Role::kScheduler) session.client = 0;
    placement.team = {session.trainers, static_cast<uint32_t>(session.client)};
  } else if (config.wire_precision.changed()) {
    config.wire_precision.Refuse(
        Spell("nothing travels in a local run; leave it out, or give $role"));
  }
  if (config.reader_endpoints.given()) {
    placement.readers = {ReadersOf(config), ClientKeysOf(config, ReadKeysForReaders),
                         FromSeconds(*config.timeout_secs),
                         FromSeconds(*config.startup_timeout_secs)};
  }
  return placement;
}

void TrainAsServer(const JobConfig& config, TrainCallbacks& callbacks) {
  // It needs no plan, but a wrong setting is better refused here than ignored.
  Resolve(config, {{.size = static_cast<uint32_t>(*config.trainers)}});
  ShardOptions options = ShardOptionsOf(config);
  options.federated = IsFederated(config);
  options.job = config.all.GivenAmong(config.all.Tagged(JobConfig::kTables));
  // Trainers on other machines cannot see the folder. A scheduler and readers must.
  if (!options.federated && !config.reader_endpoints.given())
    options.earlier_job = FirstReleaseJobIn(*config.snapshot_dir).value_or(Settings());
  Serve(
      options, *ListenAndSay(config, EndpointsIn(config.endpoints)[options.shard.index]),
      {.on_ready = [&] { callbacks.Started(Role::kServer); }, .window = callbacks.server_window()});
}

void TrainAsReader(const JobConfig& config, TrainCallbacks& callbacks) {
  // As if with servers, so that the preset's trials do not race, and all readers choose alike.
  const JobPlan plan = Resolve(config, {{.size = static_cast<uint32_t>(*config.trainers)},
                                        SessionOptions(),
                                        {},
                                        ReadOrigin(config)});
  config.reader_endpoints.CheckNotEmpty();
  const Endpoint own = ReadersOf(config).at(OwnIndexIn(config, config.reader_endpoints));
  const std::unique_ptr<Transport> transport = ListenAndSay(config, own);
  callbacks.Started(Role::kReader);
  RunReader(plan, *transport, callbacks);
}

Summary TrainAsScheduler(JobConfig config, TrainCallbacks& callbacks) {
  if (!config.strategy.given()) config.strategy = "fedavg";
  if (!IsFederated(config)) config.strategy.Refuse("a scheduler conducts only fedavg");
  config.pservers.Check();
  const bool seeks_servers = config.pservers.given() && !config.endpoints.given();
  const RoleAssigner assigner(config.all.GivenAmong(SettingsForNodes(config)),
                              seeks_servers ? "" : *config.endpoints, *config.pservers);
  Placement placement = PlacementOf(config, Role::kScheduler);
  if (seeks_servers) placement.servers->servers.clear();
  const JobPlan plan = Resolve(config, placement);
  WarnOfIdleSettings(config);
  NoteUnknownHosts(config, plan.servers->servers);
  NoteUnknownHosts(config, ReadersOf(config));
  const auto listen = [&] {
    std::unique_ptr<Transport> transport =
        ListenAndSay(config, EndpointIn(config.scheduler_endpoint));
    callbacks.Started(Role::kScheduler);
    return transport;
  };
  return RunScheduler(plan, assigner, listen, callbacks);
}

Summary TrainAsTrainer(const JobConfig& config, Role role, TrainCallbacks& callbacks) {
  const JobPlan plan = Resolve(config, PlacementOf(config, role));
  if (plan.trainer.team.member == 0) WarnOfIdleSettings(config);
  if (plan.servers) NoteUnknownHosts(config, plan.servers->servers);
  if (plan.federation) NoteUnknownHosts(config, {EndpointIn(config.scheduler_endpoint)});
  NoteUnknownHosts(config, ReadersOf(config));
  callbacks.Started(role);
  if (!plan.federation) return RunTrainer(plan, callbacks);
  return RunParticipant(
      plan, {EndpointIn(config.scheduler_endpoint), ClientKeysOf(config, ReadKeysForScheduler)},
      callbacks);
}

Summary TrainFederationLocally(const JobConfig& config, TrainCallbacks& callbacks) {
  config.reader_endpoints.RefuseIfGiven(
      Spell("a local federated run reads its own data; give $role, or use `launch $readers`"));
  const JobPlan plan = PlanSimulation(config);
  WarnOfIdleSettings(config);
  callbacks.Started(Role::kLocal);
  Summary summary = Simulator().Run(plan, callbacks);
  summary.Publish(plan.summary);
  return summary;
}

}  // namespace

Summary Train(const JobConfig& config, TrainCallbacks& callbacks, std::stop_token cancel) {
  const CancelScope scope(std::move(cancel));
  StartJob();
  const Role role = RoleOf(config);
  if (config.readers.given() && std::ssize(ReadersOf(config)) != *config.readers)
    config.readers.Refuse(Spell("give $reader_endpoints for each, or use `launch` or $role=auto"));
  const bool names_peers =
      config.endpoints.given() || config.pservers.given() || *config.trainers > 1;
  LOG_IF(WARNING,
         role == Role::kLocal && !config.is_local.given() && names_peers && !IsFederated(config))
      << Spell(
             "training locally, and alone: give $role to join a job, which under mpirun or srun is "
             "$role=auto, or use `launch`");
  if (role == Role::kAuto)
    config.role.Refuse("this process has yet to be given one; call RequestRole");
  if (role == Role::kScheduler) return TrainAsScheduler(config, callbacks);
  if (role == Role::kLocal && IsFederated(config)) return TrainFederationLocally(config, callbacks);
  if (role == Role::kLocal || role == Role::kTrainer)
    return TrainAsTrainer(config, role, callbacks);
  role == Role::kServer ? TrainAsServer(config, callbacks) : TrainAsReader(config, callbacks);
  return {};
}

Summary Train(const JobConfig& config) {
  TrainCallbacks none;
  return Train(config, none);
}

}  // namespace rowhouse
