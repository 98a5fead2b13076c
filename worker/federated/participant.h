// A trainer of a federated job: it waits for orders, and carries them out.
#ifndef WORKER_FEDERATED_PARTICIPANT_H_
#define WORKER_FEDERATED_PARTICIPANT_H_

#include "worker/data/training_rows.h"
#include "worker/federated/line.h"
#include "worker/federated/options.h"
#include "worker/federated/own_records.h"
#include "worker/federated/private_run.h"
#include "worker/options.h"

namespace rowhouse {

// What a participant leaves to the program.
class Workshop {
 public:
  virtual ~Workshop() = default;

  // Under either protection, a model with dense tables only. It must outlive the participant.
  virtual const Model& ModelFor(const DataShape& shape) = 0;
  // Under DP, after each round's training and at the job's end. NaN if it cannot be known.
  virtual void PrivacySpent(double /*epsilon*/) {}
  virtual void RoundDone(uint32_t /*round*/, const Score& /*score*/) {}
  // Only if the enrolment asked for it.
  virtual Task Save(uint32_t /*round*/, Store& /*store*/) { co_return; }
};

struct ParticipantOptions {
  FederationOptions federation{};
  PrivacyOptions privacy{};
  uint32_t trainer = 0;
  // Its batch size, seed and schedule count. The schedule runs over the rounds.
  TrainerOptions loop{};
  SessionOptions session{};
  RecordOptions records{};
};

// Until the scheduler ends the job. Trouble with the servers costs only the round; any other
// failure is thrown. The line must be the site's machine. Under DP the rows must be local.
Task Participate(ParticipantOptions options, Enrolment enrolment, const TrainingRows& rows,
                 Site& site, Line& line, Workshop& workshop);

// Tells the scheduler, and gives that a moment to arrive. `failure` is empty if all went well.
Task TakeLeave(Site& site, Line& line, std::string failure);

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_PARTICIPANT_H_
