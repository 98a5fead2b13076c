#include "tools/train/run_federated.h"

#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "ps/wire/zmq_transport.h"
#include "tools/train/benchmark_log.h"
#include "tools/train/data_source.h"
#include "tools/train/devices.h"
#include "tools/train/outputs.h"
#include "tools/train/round_recorder.h"
#include "tools/train/supply.h"
#include "worker/driver/socket_driver.h"

namespace rowhouse {
namespace {

Settings JobSettings(const TrainOptions& options) {
  Settings job = options.settings;
  // A scheduler may have no data to decide by, so only the flag counts.
  std::erase_if(job, [](const Setting& setting) { return setting.name == "augment"; });
  if (options.augment) job.push_back({"augment", *options.augment ? "1" : "0"});
  job.push_back({"trainers", std::to_string(options.federation->trainers)});
  return job;
}

// A line to the scheduler, on sockets.
struct SchedulerConnection {
  SchedulerConnection(const SchedulerContact& scheduler, const SessionOptions& patience,
                      uint32_t trainer)
      : transport(Dial({&scheduler.endpoint, 1}, scheduler.keys, patience.timeout, "scheduler")),
        scheduler_client({scheduler.endpoint.ToString(), trainer, UniqueNumber() | 1,
                          patience.timeout, patience.startup_timeout},
                         *transport),
        driver(scheduler_client, *transport) {}

  std::unique_ptr<Transport> transport;
  SchedulerClient scheduler_client;
  SocketDriver driver;
};

}  // namespace

TrainerRegistryOptions TrainerRegistryOptionsFor(const TrainOptions& options, const Dataset* data) {
  TrainerRegistryOptions registry{.trainers = options.federation->trainers,
                                  .settings = JobSettings(options),
                                  .incarnation = UniqueNumber() | 1,
                                  .timeout = options.servers->timeout};
  if (data != nullptr) registry.shape = DataShape::Of(*data);
  return registry;
}

SchedulerOptions SchedulerOptionsFor(const TrainOptions& options, const Dataset* data) {
  SchedulerOptions scheduler{*options.federation, options.trainer.seed, *options.servers,
                             options.trainer.recovery};
  scheduler.recovery.job = JobSettings(options);
  scheduler.plans_rounds = options.privacy.epsilon > 0;
  scheduler.has_dp = options.privacy.enabled();
  if (options.federation->target_accuracy && data != nullptr && data->test)
    scheduler.test_rows = data->test->fingerprint();
  return scheduler;
}

ParticipantOptions ParticipantOptionsFor(const TrainOptions& options, uint32_t trainer) {
  return {*options.federation, options.privacy,  trainer,
          options.trainer,     *options.servers, RecordOptionsFor(options, trainer)};
}

Registration RegistrationFor(const TrainOptions& options, uint32_t trainer, const Dataset& data,
                             const DataShape& shape, uint64_t rows) {
  Registration registration;
  registration.settings = InTurn(JobSettings(options));
  registration.shape = ToMessage(shape);
  registration.rows = rows;
  // Under a partition all have skipped the same rows.
  if (!options.hides_rows() && !(options.partition && trainer != 0))
    registration.rows_skipped = data.rows_skipped;
  registration.saves = options.federation->save_every != 0 && !options.quiet;
  for (const Endpoint& server : options.servers->servers) {
    registration.servers += (registration.servers.empty() ? "" : ",") + server.ToString();
  }
  return registration;
}

void RunScheduler(const TrainOptions& given, const RoleAssigner& assigner,
                  const std::function<std::unique_ptr<Transport>()>& listen) {
  Supply supply(given);
  const Dataset* data = nullptr;
  TrainOptions options = given;
  std::optional<RoundRecorder> recorder;
  try {
    data = supply.LoadForScheduler();
    CheckOutputs(given, /*saves=*/true);
    options = supply.Resolve();
    recorder.emplace(options, data);
  } catch (const Error& error) {
    const std::unique_ptr<Transport> transport = listen();
    TrainerRegistry registry(TrainerRegistryOptionsFor(options, nullptr), assigner, *transport);
    SocketDriver driver(registry, *transport);
    driver.Run(Dismiss(driver, registry, *given.servers, error.what()));
    throw;
  }
  const std::unique_ptr<Transport> transport = listen();
  TrainerRegistry registry(TrainerRegistryOptionsFor(options, data), assigner, *transport);
  SocketDriver driver(registry, *transport);
  driver.Run(RunFederatedJob(SchedulerOptionsFor(options, data), driver, registry, *recorder));
  PrintLine("finish training");
}

void RunParticipant(const TrainOptions& given, const SchedulerContact& scheduler) {
  const uint32_t trainer = given.trainer.team.member;
  SchedulerConnection connection(scheduler, *given.servers, trainer);
  Supply supply(given);
  // A trainer that was stopped may come back.
  const auto leave_readers = [&](const std::exception& error) {
    if (PendingInterrupt() == 0) supply.Leave(error.what());
  };
  TrainOptions options;
  try {
    OpenDevices(given);
    supply.LoadForTrainer();
    CheckOutputs(given, given.federation->save_every != 0);
    options = supply.Resolve();
  } catch (const Error& error) {
    // Any other error than the readers' silence may quote the data.
    const bool is_silence = dynamic_cast<const TimeoutError*>(&error) != nullptr;
    const char* cause =
        is_silence ? error.what() : "its data, folders or GPUs are unfit; see its log";
    connection.driver.Run(LeaveScheduler(connection.driver, connection.scheduler_client,
                                         PendingInterrupt() != 0 ? "" : cause));
    leave_readers(error);
    throw;
  }
  const Dataset& data = supply.data();
  ClientRecorder recorder(options, data);
  const Registration registration =
      RegistrationFor(options, trainer, data, DataShape::Of(data), supply.rows().count());
  try {
    connection.driver.Run(Participate(ParticipantOptionsFor(options, trainer), registration,
                                      supply.rows(), connection.driver, connection.scheduler_client,
                                      recorder));
  } catch (const std::exception& error) {
    leave_readers(error);
    throw;
  }
  supply.Leave("");
  if (!options.summary.empty())
    PublishFile(SystemDisk(), options.summary, recorder.summary().ToJson());
  PrintLine("finish training");
}

Settings RequestRole(const SchedulerContact& scheduler, const SessionOptions& patience,
                     const Endpoint& own) {
  SchedulerConnection connection(scheduler, patience, 0);
  std::optional<Settings> flags;
  const Time deadline = SystemClock().Now() + patience.startup_timeout;
  bool asked = false;
  connection.driver.Run(connection.driver.Until([&] {
    if (!std::exchange(asked, true)) connection.scheduler_client.RequestRole(own.ToString());
    flags = connection.scheduler_client.TakeAssignment();
    if (!flags && SystemClock().Now() > deadline + patience.timeout) {
      Fail<TimeoutError>(
          "the scheduler has no place for this node; check its --pservers and --trainers");
    }
    return flags.has_value();
  }));
  return flags.value_or(Settings());
}

}  // namespace rowhouse
