// What the log and the summary remember of the job that runs on this thread.
#ifndef PS_BASE_CURRENT_JOB_H_
#define PS_BASE_CURRENT_JOB_H_

#include <source_location>

namespace rowhouse {

// Forgets the thread's previous job.
void StartJob();

// True the first `times` that the job reaches this line. Unlike glog's LOG_FIRST_N, it lets a later
// job of the same process give its own warning.
bool FirstInJob(int times = 1, std::source_location place = std::source_location::current());

// The process's CPU time at StartJob, or 0.
double CpuSecondsBeforeJob();

}  // namespace rowhouse

#endif  // PS_BASE_CURRENT_JOB_H_
