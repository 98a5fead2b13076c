#include "tools/job/batch_script.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace rowhouse {
namespace {

constexpr std::string_view kScript = R"sh(#!/bin/bash
# Written by `rowhouse job`. Options given to sbatch, such as --partition or --time, win over these.
#SBATCH --job-name={name}
#SBATCH --ntasks={tasks}
#SBATCH --cpus-per-task={threads}
{memory}#SBATCH --requeue
#SBATCH --open-mode=append
# A minute before the time limit the job is told to stop. Submit it again to go on.
#SBATCH --signal=TERM@60

export ROWHOUSE_PROGRAM={program}
export ROWHOUSE_JOB={job_folder}
cd {working_folder} || exit 2

# A process that a signal kills is started again, and the job goes back to its last snapshot.
run_task() {{
  local status restarts=0 stopping=0
  trap stopping=1 INT TERM
  while :; do
    "$ROWHOUSE_PROGRAM" train --role=auto --job="$ROWHOUSE_JOB"
    status=$?
    # srun kills all tasks when one fails, which must wait until the servers have their snapshot.
    ((stopping && SLURM_PROCID > 0)) && return 0
    ((status > 128 && !stopping && restarts++ < {max_restarts})) || return "$status"
  done
}}

srun --cpus-per-task="$SLURM_CPUS_PER_TASK" --distribution=cyclic --kill-on-bad-exit=1 \
  bash -c "$(declare -f run_task); run_task"
)sh";

}  // namespace

std::string BatchScript(const JobSpec& job, const BatchOptions& options) {
  constexpr uint64_t kMegabytesInGb = 1024;
  std::string memory;
  if (options.memory_gb) {
    memory =
        fmt::format("#SBATCH --mem-per-cpu={}M\n",
                    (*options.memory_gb * kMegabytesInGb + options.threads - 1) / options.threads);
  }
  using fmt::arg;
  return fmt::format(kScript, arg("name", options.name), arg("tasks", job.Processes().size()),
                     arg("threads", options.threads), arg("memory", memory),
                     arg("program", ShellWord(options.program.native())),
                     arg("job_folder", ShellWord(options.job_folder.native())),
                     arg("working_folder", ShellWord(options.working_folder.native())),
                     arg("max_restarts", options.max_restarts));
}

std::string ShellWord(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-./").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) {
    // A line's end stands as an escape, since sbatch reads a script by lines.
    if (c == '\n' || c == '\r') {
      word += c == '\n' ? R"('$'\n'')" : R"('$'\r'')";
    } else {
      word += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
    }
  }
  return word + "'";
}

}  // namespace rowhouse
