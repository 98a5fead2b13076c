// The script with which Slurm runs a job's folder.
#ifndef TOOLS_JOB_BATCH_SCRIPT_H_
#define TOOLS_JOB_BATCH_SCRIPT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "ps/base/disk.h"
#include "tools/job/job_file.h"

namespace rowhouse {

struct BatchOptions {
  // Letters, digits and dashes.
  std::string name;
  // Absolute, and the same on every node.
  Path program;
  Path working_folder;
  Path job_folder;
  // For each process.
  uint32_t threads = 1;
  std::optional<uint32_t> memory_gb = {};
  uint32_t max_restarts = 0;
};

std::string BatchScript(const JobSpec& job, const BatchOptions& options);

// The text as one word of a shell's command.
std::string ShellWord(std::string_view text);

}  // namespace rowhouse

#endif  // TOOLS_JOB_BATCH_SCRIPT_H_
