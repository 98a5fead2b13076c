// The flags that a process takes from its job's folder and from the environment.
#ifndef TOOLS_CLI_JOB_FLAGS_H_
#define TOOLS_CLI_JOB_FLAGS_H_

#include "tools/cli/flags.h"
#include "tools/job/job_file.h"

namespace rowhouse {

// Those that a job.json may hold.
OptionNames JobFlags();

// The job of --job, which must be the folder of a whole one.
JobSpec JobOfFolder(const CommandFlags& flags);

// Sets the flags that the command line did not: addresses from the service variables, and then all
// others from the folder of --job, whose files it checks. Does nothing in a local run.
void TakeFlagsFromJobAndEnvironment(CommandFlags& flags);

}  // namespace rowhouse

#endif  // TOOLS_CLI_JOB_FLAGS_H_
