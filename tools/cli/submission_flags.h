// The flags of `job` that say what to write for an engine.
#ifndef TOOLS_CLI_SUBMISSION_FLAGS_H_
#define TOOLS_CLI_SUBMISSION_FLAGS_H_

#include <cstdint>
#include <string>

#include "tools/cli/flags.h"
#include "tools/job/batch_script.h"
#include "tools/job/manifests.h"
#include "worker/job/plan.h"

namespace rowhouse {

enum class JobFormat : uint8_t { kFolders, kSlurm, kKubernetes };

OptionNames SubmissionFlags();

// Also refuses the flags that the format has no use for, and gives an engine's job its snapshots.
JobFormat JobFormatOf(CommandFlags& flags);

BatchOptions BatchOptionsOf(const CommandFlags& flags);
ManifestOptions ManifestOptionsOf(CommandFlags& flags, const JobPlan& plan);

}  // namespace rowhouse

#endif  // TOOLS_CLI_SUBMISSION_FLAGS_H_
