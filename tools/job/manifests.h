// The objects with which Kubernetes runs a job. Each process is a Job of its own rather than an
// index of one, so that its pod holds only its own key and its own volume.
#ifndef TOOLS_JOB_MANIFESTS_H_
#define TOOLS_JOB_MANIFESTS_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "ps/base/disk.h"
#include "tools/job/job_file.h"

namespace rowhouse {

// Where a pod has the user's volume, and starts.
inline constexpr std::string_view kPodDataFolder = "/data";

struct ManifestOptions {
  // A DNS label, which starts the name of every object.
  std::string name;
  // These three are printable ASCII.
  std::string image;
  std::string data_claim;
  Path snapshot_dir;
  // For each process.
  uint32_t threads = 1;
  uint32_t memory_gb = 1;
  uint32_t snapshots_gb = 1;
  uint32_t max_restarts = 0;
  uint32_t seconds_to_stop = 0;
  bool trainers_keep_state = false;
};

// That of the process's objects, and so the host at which it is reached.
std::string ObjectName(std::string_view job_name, JobProcess process);

// Adds job.yaml and secrets.yaml to the job's folder.
void WriteManifests(Disk& disk, const Path& job_folder, const JobSpec& job,
                    const ManifestOptions& options);

}  // namespace rowhouse

#endif  // TOOLS_JOB_MANIFESTS_H_
