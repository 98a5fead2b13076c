#include "tools/cli/submission_flags.h"

#include <fmt/format.h>
#include <glog/logging.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "ps/base/fail.h"
#include "tools/cli/flag_groups.h"
#include "tools/cli/version.h"
#include "tools/launch/child.h"

namespace rowhouse {
namespace {

void CheckPrintable(const CommandFlags& flags, std::string_view flag) {
  flags.every[flag].CheckNotEmpty();
  if (!std::ranges::all_of(flags.every[flag].text(), [](char c) { return c > ' ' && c <= '~'; }))
    flags.every[flag].Refuse("a manifest takes it only in ASCII, without spaces");
  // A service has its flags among its pods' arguments.
  if (*flags.service && flags.every[flag].text().find('$') != std::string::npos)
    flags.every[flag].Refuse("Kubernetes would take a dollar sign for a variable; leave it out");
}

// As a pod sees it, without a final slash.
Path PlaceInPod(const std::string& path) {
  return ((Path(kPodDataFolder) / path).lexically_normal() / "").parent_path();
}

bool IsWithin(const Path& path, const Path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

OptionNames PathFlags() {
  return AllOf({IdFlags(),
                {"input", "test_input", "data_dir", "init_from", "pretrained_vectors", "model_dir",
                 "summary"}});
}

Path PlaceOfFlag(const CommandFlags& flags, std::string_view flag) {
  return PlaceInPod(flags.every[flag].text());
}

Path SnapshotVolume(const CommandFlags& flags) {
  CheckPrintable(flags, "snapshot_dir");
  Path place = PlaceOfFlag(flags, "snapshot_dir");
  const auto hides = [&](const Path& other) { return IsWithin(other, place); };
  const auto lies_in = [&](const Path& other) { return IsWithin(place, other); };
  const std::array<Path, 5> of_the_image = {"/bin", "/etc", "/lib", "/lib64", "/usr"};
  if (hides("/tmp") || hides(kPodDataFolder) ||
      std::ranges::any_of(PathFlags(), hides,
                          [&](auto name) { return PlaceOfFlag(flags, name); }) ||
      std::ranges::any_of(of_the_image, lies_in) || place.native().find(':') != std::string::npos) {
    flags.snapshot_dir.Refuse(
        "a pod cannot have a volume there; name a folder that holds nothing else, or leave "
        "the flag out");
  }
  return place;
}

void CheckTierInPod(const CommandFlags& flags) {
  if (!flags.disk_dir.given()) return;
  CheckPrintable(flags, "disk_dir");
  if (!IsWithin(PlaceOfFlag(flags, "disk_dir"), SnapshotVolume(flags)))
    flags.disk_dir.Refuse(
        Spell("a server has only one volume; give $disk_dir={}", *flags.snapshot_dir));
  if (!flags.volume_gb.given())
    flags.disk_dir.Refuse(Spell("say with $volume_gb how much disk a server needs"));
  if (*flags.cache_gb + 1 > *flags.memory_gb)
    flags.memory_gb.Refuse(Spell("it must be 1 more than $cache_gb, at least"));
}

void WarnOfPathsOutsideTheVolume(const CommandFlags& flags) {
  for (const std::string_view flag : PathFlags()) {
    if (IsWithin(PlaceOfFlag(flags, flag), kPodDataFolder)) continue;
    LOG(WARNING)
        << "--" << flag << " lies outside " << kPodDataFolder
        << ", where the pods have --data_claim; they can only read the image's files there";
  }
}

// A Job waits 10 s before it replaces its pod, and twice as long each time up to 10 minutes. The
// other pods must outwait that, and the new one's start.
void OutlastRestartDelay(CommandFlags& flags) {
  constexpr int kSecondsToStart = 120;
  const int delay = std::min(600, 5 << std::min(*flags.max_restarts, 7));
  if (!flags.timeout_secs.given())
    flags.timeout_secs.Parse(std::to_string(delay + kSecondsToStart));
  if (!flags.startup_timeout_secs.given()) {
    flags.startup_timeout_secs.Parse(
        std::to_string(delay + std::lround(*flags.startup_timeout_secs)));
  }
  LOG_IF(WARNING, *flags.max_restarts > 0 && *flags.timeout_secs <= delay) << fmt::format(
      "Kubernetes may wait {} s before it replaces a pod, and the others give up after "
      "--timeout_secs={}",
      delay, *flags.timeout_secs);
}

// The name of --out's folder, made into a DNS label.
std::string JobName(const CommandFlags& flags) {
  // Leaves room in a label's 63 characters for the process, and what Kubernetes adds.
  constexpr size_t kLongestName = 40;
  const Path folder = (std::filesystem::absolute(*flags.out).lexically_normal() / "").parent_path();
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

}  // namespace

OptionNames SubmissionFlags() {
  return {"format", "memory_gb", "max_restarts", "volume_gb", "image", "data_claim"};
}

JobFormat JobFormatOf(CommandFlags& flags) {
  flags.format.SetDefault("folders");
  const auto format =
      static_cast<JobFormat>(flags.format.Choice({"folders", "slurm", "kubernetes"}));
  if (format != JobFormat::kKubernetes)
    flags.every.RefuseIfGiven({"volume_gb", "image", "data_claim"},
                              "is only for --format=kubernetes");
  if (format == JobFormat::kFolders) {
    flags.every.RefuseIfGiven({"memory_gb", "max_restarts"},
                              "is only for --format=slurm or kubernetes");
    return format;
  }
  flags.every.RefuseIfGiven({"endpoints", "reader_endpoints", "scheduler_endpoint"},
                            "the engine decides where each process runs; leave the flag out");
  flags.memory_gb.Check();
  flags.max_restarts.Check();
  if (format == JobFormat::kKubernetes) OutlastRestartDelay(flags);
  if (!flags.snapshot_dir.given()) {
    flags.snapshot_dir.Parse(format == JobFormat::kSlurm ? Path(*flags.out) / "snapshots"
                                                         : "/snapshots");
  }
  return format;
}

BatchOptions BatchOptionsOf(const CommandFlags& flags) {
  BatchOptions options{.name = JobName(flags),
                       .program = ThisProgram(),
                       .working_folder = std::filesystem::current_path(),
                       .job_folder = std::filesystem::absolute(*flags.out),
                       .threads = static_cast<uint32_t>(*flags.threads),
                       .max_restarts = static_cast<uint32_t>(*flags.max_restarts)};
  if (flags.memory_gb.given()) options.memory_gb = *flags.memory_gb;
  return options;
}

ManifestOptions ManifestOptionsOf(CommandFlags& flags, const JobPlan& plan) {
  // After the servers' own wait for the job to stop.
  constexpr uint32_t kSecondsToSpare = 30;
  flags.image.SetDefault(fmt::format("rowhouse:{}", kVersion));
  CheckPrintable(flags, "image");
  if (flags.data_claim->empty() ||
      flags.data_claim->find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") !=
          std::string::npos)
    flags.data_claim.Refuse("a claim's name has only small letters, digits, dashes and dots");
  WarnOfPathsOutsideTheVolume(flags);
  const auto memory_gb = static_cast<uint32_t>(*flags.memory_gb);
  if (flags.volume_gb.given()) flags.volume_gb.Check();
  CheckTierInPod(flags);
  const auto kept = static_cast<uint32_t>(*flags.snapshot_keep);
  return {
      .name = JobName(flags),
      .image = *flags.image,
      .data_claim = *flags.data_claim,
      .snapshot_dir = SnapshotVolume(flags),
      .threads = static_cast<uint32_t>(*flags.threads),
      .memory_gb = memory_gb,
      // A snapshot may be twice its tables, and one more is being written.
      .snapshots_gb = flags.volume_gb.given() ? *flags.volume_gb : 2 * (kept + 1) * memory_gb,
      .max_restarts = static_cast<uint32_t>(*flags.max_restarts),
      .seconds_to_stop = static_cast<uint32_t>(std::ceil(*flags.timeout_secs)) + kSecondsToSpare,
      .trainers_keep_state = plan.trainer.strategy.keeps_tables() || plan.hides_rows()};
}

}  // namespace rowhouse
