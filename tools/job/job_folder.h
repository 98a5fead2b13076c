// A job's folder holds one for each process, with its job.json and its keys.
#ifndef TOOLS_JOB_JOB_FOLDER_H_
#define TOOLS_JOB_JOB_FOLDER_H_

#include <functional>
#include <string>
#include <vector>

#include "ps/base/disk.h"
#include "tools/job/job_file.h"

namespace rowhouse {

// `folder` appears whole or not at all, and must be absent or empty. `fill` is given a hidden one.
void WriteNewFolder(Disk& disk, const Path& folder, const std::function<void(const Path&)>& fill);

// The same with a job, and new keys.
// `finish` may add files, to the hidden folder that it is given.
void WriteJob(Disk& disk, const Path& folder, const JobSpec& job,
              const std::function<void(const Path&)>& finish = {});

// Whether the folder looks like one process's, even if it is damaged; and like that or a job's.
bool IsProcessFolder(const Path& folder);
bool IsJobFolder(const Path& folder);

// Those whose folders are in a job's, by their names alone, in the order of JobSpec::Processes.
std::vector<JobProcess> ProcessesIn(const Path& job_folder);

// The functions below throw InputError if a file is missing or damaged.

// Also checks that the folder of that name is that process's.
JobFile ReadJobFileOf(const Path& job_folder, JobProcess process);

// Checks every key that the process needs, and returns its own public key.
std::string VerifyKeys(const Path& process_folder, const JobFile& file);

struct VerifiedJob {
  JobSpec job;
  // In the order of JobSpec::Processes.
  std::vector<std::string> public_keys;
};

// Checks that every process's folder is there, and that they belong together.
VerifiedJob VerifyJob(const Path& job_folder);

}  // namespace rowhouse

#endif  // TOOLS_JOB_JOB_FOLDER_H_
