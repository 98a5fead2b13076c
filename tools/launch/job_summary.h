// The files that `train --summary` writes, as the one who started the job needs them.
#ifndef TOOLS_LAUNCH_JOB_SUMMARY_H_
#define TOOLS_LAUNCH_JOB_SUMMARY_H_

#include <span>
#include <string>

#include "ps/base/disk.h"

namespace rowhouse {

// The summary of a job, from those of its trainers in order. It is trainer 0's, whose history
// covers them all, with everyone's examples and the CPU time given.
std::string MergeSummaries(std::span<const Path> trainers, double cpu_seconds);

// After the last pass of a job that had test data.
double FinalAccuracy(const Path& summary);

}  // namespace rowhouse

#endif  // TOOLS_LAUNCH_JOB_SUMMARY_H_
