#include "tools/cli/submission_flags.h"

#include <fmt/core.h>
#include <glog/logging.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "tools/cli/cluster_flags.h"
#include "tools/cli/flags.h"
#include "tools/cli/shared_flags.h"
#include "tools/cli/version.h"
#include "tools/launch/child.h"

DEFINE_int32(memory_gb, 2, "the memory to request for each process; of Slurm, only if given");
DEFINE_string(image, "", "the pods' image, if not rowhouse:VERSION");
DEFINE_string(data_claim, "rowhouse-data",
              "the volume claim that holds the data and gets the model");

namespace rowhouse {
namespace {

constexpr int kMostMemoryGb = 1 << 16;

void CheckPrintable(std::string_view flag) {
  CheckFlagNotEmpty(flag);
  if (!std::ranges::all_of(FlagInfo(flag).current_value,
                           [](char c) { return c > ' ' && c <= '~'; }))
    RefuseFlag(flag, "a manifest takes it only in ASCII, without spaces");
}

// As a pod sees it, without a final slash.
Path PlaceInPod(const std::string& path) {
  return ((Path(kPodDataFolder) / path).lexically_normal() / "").parent_path();
}

bool IsWithin(const Path& path, const Path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

FlagNames PathFlags() {
  return AllOf({IdFlags(), {"input", "test_input", "data_dir", "model_dir", "summary"}});
}

Path PlaceOfFlag(std::string_view flag) { return PlaceInPod(FlagInfo(flag).current_value); }

Path SnapshotVolume() {
  CheckPrintable("snapshot_dir");
  Path place = PlaceOfFlag("snapshot_dir");
  const auto hides = [&](const Path& other) { return IsWithin(other, place); };
  const auto lies_in = [&](const Path& other) { return IsWithin(place, other); };
  const std::array<Path, 5> of_the_image = {"/bin", "/etc", "/lib", "/lib64", "/usr"};
  if (hides("/tmp") || hides(kPodDataFolder) ||
      std::ranges::any_of(PathFlags(), hides, PlaceOfFlag) ||
      std::ranges::any_of(of_the_image, lies_in) || place.native().find(':') != std::string::npos) {
    RefuseFlag("snapshot_dir",
               "a pod cannot have a volume there; name a folder that holds nothing else, or leave "
               "the flag out");
  }
  return place;
}

void WarnOfPathsOutsideTheVolume() {
  for (const std::string_view flag : PathFlags()) {
    if (IsWithin(PlaceOfFlag(flag), kPodDataFolder)) continue;
    LOG(WARNING)
        << "--" << flag << " lies outside " << kPodDataFolder
        << ", where the pods have --data_claim; they can only read the image's files there";
  }
}

// A Job waits 10 s before it replaces its pod, and twice as long each time up to 10 minutes. The
// other pods must outwait that, and the new one's start.
void OutlastRestartDelay() {
  constexpr int kSecondsToStart = 120;
  const int delay = std::min(600, 5 << std::min(FLAGS_max_restarts, 7));
  if (!FlagGiven("timeout_secs")) SetFlag("timeout_secs", std::to_string(delay + kSecondsToStart));
  if (!FlagGiven("startup_timeout_secs")) {
    SetFlag("startup_timeout_secs",
            std::to_string(delay + std::lround(FLAGS_startup_timeout_secs)));
  }
  LOG_IF(WARNING, FLAGS_max_restarts > 0 && FLAGS_timeout_secs <= delay) << fmt::format(
      "Kubernetes may wait {} s before it replaces a pod, and the others give up after "
      "--timeout_secs={}",
      delay, FLAGS_timeout_secs);
}

}  // namespace

FlagNames SubmissionFlags() {
  return {"format", "memory_gb", "max_restarts", "image", "data_claim"};
}

JobFormat JobFormatFromFlags() {
  SetFlagDefaults({{"format", "folders"}});
  const auto format =
      static_cast<JobFormat>(CheckFlagChoice("format", {"folders", "slurm", "kubernetes"}));
  if (format != JobFormat::kKubernetes)
    RefuseIfGiven({"image", "data_claim"}, "is only for --format=kubernetes");
  if (format == JobFormat::kFolders) {
    RefuseIfGiven({"memory_gb", "max_restarts"}, "is only for --format=slurm or kubernetes");
    return format;
  }
  RefuseIfGiven({"endpoints", "reader_endpoints", "scheduler_endpoint"},
                "the engine decides where each process runs; leave the flag out");
  CheckFlagRange("memory_gb", 1, kMostMemoryGb);
  CheckFlagRange("max_restarts", 0, INT32_MAX);
  if (format == JobFormat::kKubernetes) OutlastRestartDelay();
  if (!FlagGiven("snapshot_dir")) {
    SetFlag("snapshot_dir",
            format == JobFormat::kSlurm ? Path(FLAGS_out) / "snapshots" : "/snapshots");
  }
  return format;
}

std::string JobName() {
  // Leaves room in a label's 63 characters for the process, and what Kubernetes adds.
  constexpr size_t kLongestName = 40;
  const Path folder = (std::filesystem::absolute(FLAGS_out).lexically_normal() / "").parent_path();
  std::string name;
  for (const unsigned char c : folder.filename().string()) {
    if (std::isalnum(c) != 0) {
      name += static_cast<char>(std::tolower(c));
    } else if (!name.empty() && !name.ends_with('-')) {
      name += '-';
    }
  }
  if (name.empty() || std::isalpha(name.front()) == 0) name.insert(0, "job-");
  name.resize(std::min(name.size(), kLongestName));
  if (name.ends_with('-')) name.pop_back();
  return name;
}

BatchOptions BatchOptionsFromFlags() {
  BatchOptions options{.name = JobName(),
                       .program = ThisProgram(),
                       .working_folder = std::filesystem::current_path(),
                       .job_folder = std::filesystem::absolute(FLAGS_out),
                       .threads = static_cast<uint32_t>(FLAGS_threads),
                       .max_restarts = static_cast<uint32_t>(FLAGS_max_restarts)};
  if (FlagGiven("memory_gb")) options.memory_gb = FLAGS_memory_gb;
  return options;
}

ManifestOptions ManifestOptionsFromFlags(const TrainOptions& options) {
  // After the servers' own wait for the job to stop.
  constexpr uint32_t kSecondsToSpare = 30;
  SetFlagDefaults({{"image", fmt::format("rowhouse:{}", kVersion)}});
  CheckPrintable("image");
  if (FLAGS_data_claim.empty() ||
      FLAGS_data_claim.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") !=
          std::string::npos)
    RefuseFlag("data_claim", "a claim's name has only small letters, digits, dashes and dots");
  WarnOfPathsOutsideTheVolume();
  const auto memory_gb = static_cast<uint32_t>(FLAGS_memory_gb);
  const auto kept = static_cast<uint32_t>(std::stoi(FlagInfo("snapshot_keep").current_value));
  return {.name = JobName(),
          .image = FLAGS_image,
          .data_claim = FLAGS_data_claim,
          .snapshot_dir = SnapshotVolume(),
          .threads = static_cast<uint32_t>(FLAGS_threads),
          .memory_gb = memory_gb,
          // A snapshot may be twice its tables, and one more is being written.
          .snapshots_gb = 2 * (kept + 1) * memory_gb,
          .max_restarts = static_cast<uint32_t>(FLAGS_max_restarts),
          .seconds_to_stop = static_cast<uint32_t>(std::ceil(FLAGS_timeout_secs)) + kSecondsToSpare,
          .trainers_keep_state = options.trainer.strategy.keeps_tables() || options.hides_rows()};
}

}  // namespace rowhouse
