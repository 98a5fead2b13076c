// The scheduler runs a federated job. To the servers it is the job's only member: it declares the
// tables, commits each round's staged updates and coordinates the snapshots. Trainers come and go.
#ifndef WORKER_FEDERATED_SCHEDULER_H_
#define WORKER_FEDERATED_SCHEDULER_H_

#include <span>

#include "worker/federated/round.h"
#include "worker/options.h"

namespace rowhouse {

// What the scheduler leaves to the program: the model, its tests and its files.
class RoundObserver {
 public:
  virtual ~RoundObserver() = default;

  // Once the trainers have said what their data are like. The model must outlive the scheduler.
  virtual const Model& ModelFor(const DataShape& shape, uint64_t rows_skipped) = 0;
  // The values from which that model starts, where they are not its tables' own.
  virtual std::vector<TableValues> FirstWeights() { return {}; }

  // The tables hold the round's result. Adds the test scores to the record. If it is `saved`, Save
  // has just been given the same weights.
  virtual Task RoundDone(EpochRecord& record, Store& store, std::span<const TableSpec> tables,
                         bool saved) = 0;
  virtual Task Save(uint32_t round, Store& store, std::span<const TableSpec> tables) = 0;
  virtual void RunDone(std::span<const EpochRecord> history) = 0;
};

struct SchedulerOptions {
  FederationOptions federation{};
  uint64_t seed = 0;
  // The servers may be left for the registry to find.
  SessionOptions session{};
  RecoveryOptions recovery{};
  // Whether to tell each trainer how often it will be sampled, over which it spreads a target
  // epsilon. That takes drawing every cohort at the start.
  bool plans_rounds = false;
  bool has_dp = false;
  // These two are as in Provenance.
  uint64_t test_rows = 0;
  std::string columns{};
};

// Tells trainers and servers that the job is over, and waits a little for them to hear it.
Task Dismiss(Driver& driver, TrainerRegistry& registry, SessionOptions session,
             std::optional<std::string> failure);

// From the trainers' registration to their dismissal. However it ends, trainers and servers are
// told. The registry must be the driver's state machine.
Task RunFederatedJob(SchedulerOptions options, Driver& driver, TrainerRegistry& registry,
                     RoundObserver& observer);

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_SCHEDULER_H_
