#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "ps/wire/zmq_transport.h"
#include "worker/driver/socket_driver.h"
#include "worker/job/cluster.h"
#include "worker/job/data_source.h"
#include "worker/job/federated_options.h"
#include "worker/job/outputs.h"
#include "worker/job/roles.h"
#include "worker/job/round_recorder.h"

namespace rowhouse {
namespace {

// A connection to the scheduler, on sockets.
struct SchedulerConnection {
  SchedulerConnection(const SchedulerContact& scheduler, const SessionOptions& timeouts,
                      uint32_t trainer)
      : transport(Dial({&scheduler.endpoint, 1}, scheduler.keys, timeouts.timeout, {"scheduler"})),
        scheduler_client({scheduler.endpoint.ToString(), trainer, UniqueNumber() | 1,
                          timeouts.timeout, timeouts.startup_timeout},
                         *transport),
        driver(scheduler_client, *transport) {}

  std::unique_ptr<Transport> transport;
  SchedulerClient scheduler_client;
  SocketDriver driver;
};

}  // namespace

Summary RunScheduler(const JobPlan& given, const RoleAssigner& assigner,
                     const std::function<std::unique_ptr<Transport>()>& listen,
                     TrainCallbacks& callbacks) {
  DataSource source(given);
  const Dataset* data = nullptr;
  JobPlan plan = given;
  std::optional<RoundRecorder> recorder;
  try {
    data = source.LoadForScheduler();
    CheckOutputs(given, /*saves=*/true);
    plan = source.ResolvePlan(callbacks);
    recorder.emplace(plan, data, callbacks);
  } catch (const Error& error) {
    const std::unique_ptr<Transport> transport = listen();
    TrainerRegistry registry(TrainerRegistryOptionsFor(plan, nullptr), assigner, *transport);
    SocketDriver driver(registry, *transport);
    driver.Run(Dismiss(driver, registry, *given.servers, error.what()));
    throw;
  }
  const std::unique_ptr<Transport> transport = listen();
  TrainerRegistry registry(TrainerRegistryOptionsFor(plan, data), assigner, *transport);
  SocketDriver driver(registry, *transport);
  driver.Run(RunFederatedJob(SchedulerOptionsFor(plan, data), driver, registry, *recorder));
  return recorder->summary();
}

Summary RunParticipant(const JobPlan& given, const SchedulerContact& scheduler,
                       TrainCallbacks& callbacks) {
  const uint32_t trainer = given.trainer.team.member;
  SchedulerConnection connection(scheduler, *given.servers, trainer);
  DataSource source(given);
  // A trainer that was stopped may come back.
  const auto leave_readers = [&](const std::exception& error) {
    if (PendingInterrupt() == 0) source.Leave(error.what());
  };
  JobPlan plan;
  try {
    OpenDevices(given);
    source.LoadForTrainer();
    CheckOutputs(given, given.federation->save_every != 0);
    plan = source.ResolvePlan(callbacks);
  } catch (const Error& error) {
    // Only a timeout is passed on to the scheduler: any other message may quote the data.
    const bool is_silence = dynamic_cast<const TimeoutError*>(&error) != nullptr;
    const char* cause =
        is_silence ? error.what() : "its data, folders or GPUs are unfit; see its log";
    connection.driver.Run(LeaveScheduler(connection.driver, connection.scheduler_client,
                                         PendingInterrupt() != 0 ? "" : cause));
    leave_readers(error);
    throw;
  }
  const Dataset& data = source.data();
  ClientRecorder recorder(plan, data, callbacks);
  const Registration registration =
      RegistrationFor(plan, trainer, data, ShapeOf(data), source.rows().count());
  try {
    connection.driver.Run(Participate(ParticipantOptionsFor(plan, trainer), registration,
                                      source.rows(), connection.driver, connection.scheduler_client,
                                      recorder));
  } catch (const std::exception& error) {
    leave_readers(error);
    throw;
  }
  source.Leave("");
  recorder.summary().Publish(plan.summary);
  return recorder.summary();
}

OptionNames SettingsForNodes(const JobConfig& config) {
  return AllOf({Without(config.TrainingSettings(), {"summary"}),
                {"trainers", "reader_endpoints", "timeout_secs", "startup_timeout_secs"}});
}

void RequestRole(JobConfig& config, const Endpoint& own, std::stop_token cancel) {
  const CancelScope scope(std::move(cancel));
  const SessionOptions timeouts = TrainerSessionOf(config);
  SchedulerConnection connection(
      {EndpointIn(config.scheduler_endpoint), ClientKeysOf(config, ReadKeysForScheduler)}, timeouts,
      0);
  std::optional<Settings> settings;
  const Time deadline = SystemClock().Now() + timeouts.startup_timeout;
  bool asked = false;
  connection.driver.Run(connection.driver.Until([&] {
    if (!std::exchange(asked, true)) connection.scheduler_client.RequestRole(own.ToString());
    settings = connection.scheduler_client.TakeAssignment();
    if (!settings && SystemClock().Now() > deadline + timeouts.timeout) {
      Fail<TimeoutError>(
          "the scheduler has no place for this node; check its $pservers and $trainers");
    }
    return settings.has_value();
  }));
  const OptionNames known = SettingsForNodes(config);
  for (const auto& [name, value] : settings.value_or(Settings())) {
    const bool is_placement = IsListed(name, "role trainer_id endpoints current_endpoint");
    if (!is_placement && std::ranges::count(known, name) == 0) {
      Fail<InputError>(
          "the scheduler gives the setting {}, which a node does not take; run one version of "
          "Rowhouse everywhere",
          Quote(name));
    }
    if (is_placement || !config.all[name].given()) config.all[name].Parse(value);
  }
}

}  // namespace rowhouse
