// A trainer of a federated job: it waits for instructions, and carries them out.
#ifndef WORKER_FEDERATED_PARTICIPANT_H_
#define WORKER_FEDERATED_PARTICIPANT_H_

#include "worker/data/training_rows.h"
#include "worker/federated/options.h"
#include "worker/federated/own_records.h"
#include "worker/federated/private_run.h"
#include "worker/federated/scheduler_client.h"
#include "worker/options.h"

namespace rowhouse {

// What a participant leaves to the program.
class ParticipantDelegate {
 public:
  virtual ~ParticipantDelegate() = default;

  // Under either protection, a model with dense tables only. It must outlive the participant.
  virtual const Model& ModelFor(const DataShape& shape) = 0;
  // Under DP, after each round's training and at the job's end. NaN if it cannot be known.
  virtual void PrivacySpent(double /*epsilon*/) {}
  virtual void RoundDone(uint32_t /*round*/, const Score& /*score*/) {}
  // Only if the registration asked for it.
  virtual Task Save(uint32_t /*round*/, Store& /*store*/) { co_return; }
};

struct ParticipantOptions {
  FederationOptions federation{};
  PrivacyOptions privacy{};
  uint32_t trainer = 0;
  // Only its batch size, seed and schedule are used. The schedule runs over the rounds.
  TrainerOptions loop{};
  SessionOptions session{};
  RecordOptions records{};
};

// Until the scheduler ends the job. Trouble with the servers costs only the round; any other
// failure is thrown. The client must be the driver's state machine. Under DP the rows must be
// local.
Task Participate(ParticipantOptions options, Registration registration, const TrainingRows& rows,
                 Driver& driver, SchedulerClient& scheduler_client, ParticipantDelegate& delegate);

// Tells the scheduler, and gives that a moment to arrive. `failure` is empty if all went well.
Task LeaveScheduler(Driver& driver, SchedulerClient& scheduler_client, std::string failure);

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_PARTICIPANT_H_
