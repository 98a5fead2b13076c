#ifndef WORKER_JOB_TEAM_MEMBER_H_
#define WORKER_JOB_TEAM_MEMBER_H_

#include <memory>
#include <optional>

#include "worker/data/training_rows.h"
#include "worker/driver/driver.h"
#include "worker/federated/own_records.h"
#include "worker/job/recorder.h"

namespace rowhouse {

// The batches that the loop will ask its feed for.
FeedPlan FeedPlanFor(const TrainerOptions& trainer);

// One trainer of a job that is not federated, wherever it runs. All that it is given must outlive
// it.
class TeamMember {
 public:
  // `rows` are those of `data`, or this trainer's part of them, and `feed` shuffles them. For DP or
  // a race they must be local.
  TeamMember(const JobPlan& plan, const Dataset& data, const TrainingRows& rows, Feed& feed,
             const JobModel& model, TrainCallbacks& callbacks);

  void TrainLocally();
  // Leaves the driver's session open.
  Task TrainOnServers(Driver& driver);

  const Summary& summary() const { return recorder_.summary(); }

 private:
  Task TrainOn(JobStore& store);
  std::string SaveProvenance();
  Task CheckRecords(JobStore& store, uint64_t job);
  Task CheckProvenance(const std::string& saved, uint64_t step);

  const JobPlan& plan_;
  const TrainingRows& rows_;
  Feed& feed_;
  const JobModel& model_;
  TrainerOptions loop_;
  Recorder recorder_;
  Provenance provenance_;
  // These two only under DP.
  std::optional<OwnRecords> records_;
  std::optional<PrivateRun> privacy_;
};

}  // namespace rowhouse

#endif  // WORKER_JOB_TEAM_MEMBER_H_
