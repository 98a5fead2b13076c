#include "tools/job/manifests.h"

#include <fmt/format.h>

#include <vector>

#include "ps/wire/endpoint.h"
#include "tools/job/kubernetes.h"

namespace rowhouse {
namespace {

// Where a pod has its keys and settings.
constexpr std::string_view kPodJobFolder = "/etc/rowhouse";

bool KeepsState(JobProcess process, const ManifestOptions& options) {
  return process.role == JobRole::kServer ||
         (process.role == JobRole::kTrainer && options.trainers_keep_state);
}

std::string BatchJob(const Objects& objects, JobProcess process, const Path& folder,
                     const ManifestOptions& options) {
  std::vector<PodVolume> volumes = {{"job", kPodJobFolder, objects.SecretSource(folder)},
                                    {"data", kPodDataFolder}};
  if (process.role != JobRole::kServer) volumes.back().source = ClaimSource(options.data_claim);
  if (KeepsState(process, options))
    volumes.push_back({"snapshots", options.snapshot_dir, ClaimSource(objects.name())});
  const Tree rules = {
      {{"action", "Ignore"},
       {"onPodConditions", One({{"type", "DisruptionTarget"}, {"status", "True"}})}},
      // Wrong flags or input, which a restart would not mend.
      {{"action", "FailJob"}, {"onExitCodes", {{"operator", "In"}, {"values", One(2)}}}}};
  return objects.Document(
      "batch/v1", "Job",
      {{"spec",
        {{"backoffLimit", options.max_restarts},
         {"podReplacementPolicy", "Failed"},
         {"podFailurePolicy", {{"rules", rules}}},
         {"template",
          objects.Pod("train", {fmt::format("--job={}", kPodJobFolder)}, volumes, "/healthz")}}}});
}

}  // namespace

std::string ObjectName(std::string_view job_name, JobProcess process) {
  return fmt::format("{}-{}", job_name, process.name());
}

void WriteManifests(Disk& disk, const Path& job_folder, const JobSpec& job,
                    const ManifestOptions& options) {
  const std::unique_ptr<FileWriter> secrets = CreateSecretsFile(disk, job_folder);
  const std::unique_ptr<FileWriter> rest = disk.Create(job_folder / "job.yaml");
  for (const JobProcess process : job.Processes()) {
    const Objects objects(process.name(), options);
    const Path folder = job_folder / process.name();
    secrets->Append(objects.Secret(folder));
    if (process.role != JobRole::kTrainer) {
      const std::string& list = job.flags.at(EndpointsFlag(process.role));
      rest->Append(objects.Service(ParseEndpoints(list).at(process.id).port));
    }
    if (KeepsState(process, options)) rest->Append(objects.Claim());
    rest->Append(BatchJob(objects, process, folder, options));
  }
  secrets->Close();
  rest->Close();
}

}  // namespace rowhouse
