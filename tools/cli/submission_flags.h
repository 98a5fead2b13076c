// The flags of `job` that say what to write for an engine.
#ifndef TOOLS_CLI_SUBMISSION_FLAGS_H_
#define TOOLS_CLI_SUBMISSION_FLAGS_H_

#include <cstdint>
#include <string>

#include "tools/cli/command.h"
#include "tools/job/batch_script.h"
#include "tools/job/manifests.h"
#include "tools/train/options.h"

namespace rowhouse {

enum class JobFormat : uint8_t { kFolders, kSlurm, kKubernetes };

FlagNames SubmissionFlags();

// Also refuses the flags that the format has no use for, and gives an engine's job its snapshots.
JobFormat JobFormatFromFlags();

// That of --out, as far as a DNS label can hold it.
std::string JobName();

BatchOptions BatchOptionsFromFlags();
ManifestOptions ManifestOptionsFromFlags(const TrainOptions& options);

}  // namespace rowhouse

#endif  // TOOLS_CLI_SUBMISSION_FLAGS_H_
