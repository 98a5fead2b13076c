// Training as a library call. Any number of jobs may run at once, each on a thread of its own.
#ifndef WORKER_JOB_TRAIN_H_
#define WORKER_JOB_TRAIN_H_

#include <stop_token>

#include "worker/job/callbacks.h"
#include "worker/job/config.h"
#include "worker/job/summary.h"

namespace rowhouse {

// Runs the job, or this process's role in it, and saves its models and summary as the config says.
// A server's or a reader's summary is empty. Throws InputError for a wrong config or wrong data,
// and Interrupted soon after a stop is requested on `cancel`; the job can then be resumed from its
// last snapshot. Notes and warnings go to glog, and nothing to standard output. The summary's CPU
// time is the whole process's while the job ran.
Summary Train(const JobConfig& config, TrainCallbacks& callbacks, std::stop_token cancel = {});
Summary Train(const JobConfig& config);

}  // namespace rowhouse

#endif  // WORKER_JOB_TRAIN_H_
