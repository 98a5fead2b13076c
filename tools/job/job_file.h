// job.json, which tells a process who it is and what its job is. docs/jobs.md gives the format.
#ifndef TOOLS_JOB_JOB_FILE_H_
#define TOOLS_JOB_JOB_FILE_H_

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ps/base/disk.h"

namespace rowhouse {

inline constexpr std::string_view kJobFile = "job.json";

enum class JobRole : uint8_t { kServer, kReader, kScheduler, kTrainer };
// As --role has them.
inline constexpr std::array<std::string_view, 4> kJobRoles = {"pserver", "reader", "scheduler",
                                                              "trainer"};

// The flag that lists the addresses of a role other than the trainers'.
inline std::string EndpointsFlag(JobRole role) {
  if (role == JobRole::kServer) return "endpoints";
  return role == JobRole::kReader ? "reader_endpoints" : "scheduler_endpoint";
}

struct JobProcess {
  JobRole role = JobRole::kServer;
  uint32_t id = 0;

  std::string_view role_name() const { return kJobRoles[static_cast<size_t>(role)]; }
  // That of its folder: "server0", "reader0", "scheduler" or "trainer1".
  std::string name() const;
  auto operator<=>(const JobProcess&) const = default;
};

inline constexpr JobProcess kScheduler{JobRole::kScheduler, 0};

struct JobSpec {
  uint32_t pservers = 1;
  bool has_scheduler = false;
  uint32_t trainers = 1;
  uint32_t readers = 0;
  // By name, without dashes.
  std::map<std::string, std::string> flags{};

  // The servers, any readers and scheduler, and the trainers.
  std::vector<JobProcess> Processes() const;
  // The one that saves the model and writes the summary.
  JobProcess lead() const { return {has_scheduler ? JobRole::kScheduler : JobRole::kTrainer, 0}; }
  bool operator==(const JobSpec&) const = default;
};

struct JobFile {
  JobSpec job;
  JobProcess process;

  // Throws InputError for a flag that JSON cannot hold.
  std::string Serialize() const;
  // Throws InputError if the file is missing, damaged or too new.
  static JobFile Read(const Path& file);
};

}  // namespace rowhouse

#endif  // TOOLS_JOB_JOB_FILE_H_
