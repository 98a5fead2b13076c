// A job with all its servers, readers and trainers in this process, on the code that real ones run.
#ifndef WORKER_JOB_SIMULATE_H_
#define WORKER_JOB_SIMULATE_H_

#include "worker/job/callbacks.h"
#include "worker/job/job_data.h"
#include "worker/job/summary.h"

namespace rowhouse {

// Checks the config, and reads no file.
JobPlan PlanSimulation(JobConfig config);

class Simulator {
 public:
  // The runs must read the same data, which is loaded for the first. Returns the whole job's
  // summary, which it does not save.
  Summary Run(const JobPlan& given, TrainCallbacks& callbacks);

 private:
  JobData data_;
};

}  // namespace rowhouse

#endif  // WORKER_JOB_SIMULATE_H_
