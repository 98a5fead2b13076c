#include "tools/job/job_file.h"

#include <nlohmann/json.hpp>
#include <tuple>

#include "ps/base/fail.h"
#include "ps/base/hash.h"
#include "ps/plan/plan.h"
#include "ps/wire/limits.h"

namespace rowhouse {
namespace {

// It keeps fields sorted, which the checksum relies on.
using Json = nlohmann::json;

constexpr std::string_view kFormat = "rowhouse-job";
// Version 2 added readers. A job without them is still written as version 1.
constexpr uint32_t kVersion = 2;
constexpr size_t kLargestFile = 1 << 20;

// The checksum is of the meaning, so it survives whatever an editor or a template does to spaces.
Json ToJson(const JobFile& file) {
  const JobSpec& job = file.job;
  Json json = {{"format", kFormat},
               {"version", job.readers > 0 ? kVersion : 1},
               {"role", file.process.role_name()},
               {"id", file.process.id},
               {"processes",
                {{"pserver", job.pservers},
                 {"scheduler", job.has_scheduler ? 1 : 0},
                 {"trainer", job.trainers}}},
               {"flags", job.flags}};
  if (job.readers > 0) json["processes"]["reader"] = job.readers;
  const uint64_t checksum = HashBytes(json.dump());
  json["checksum"] = fmt::format("{:016x}", checksum);
  return json;
}

[[noreturn]] void FailDamaged(const Path& file, std::string_view cause) {
  Fail<InputError>(
      "{}: {}; it is damaged or edited, so copy it again, and give other settings as flags",
      file.string(), cause);
}

// Null if there is none.
const Json& Field(const Json& object, const char* name) {
  static const Json kAbsent;
  const auto found = object.find(name);
  return found == object.end() ? kAbsent : *found;
}

uint32_t Number(const Path& file, const Json& object, const char* name, uint32_t least,
                uint32_t most) {
  const Json& value = Field(object, name);
  if (!value.is_number_unsigned() || value.get<uint64_t>() < least ||
      value.get<uint64_t>() > most) {
    FailDamaged(file, fmt::format("\"{}\" is not a whole number from {} to {}", name, least, most));
  }
  return value.get<uint32_t>();
}

JobSpec ReadJob(const Path& file, const Json& json) {
  const Json& counts = Field(json, "processes");
  JobSpec job{.pservers = Number(file, counts, "pserver", 1, kMostServers),
              .has_scheduler = Number(file, counts, "scheduler", 0, 1) == 1,
              .trainers = Number(file, counts, "trainer", 1, kLargestGroup)};
  if (!Field(counts, "reader").is_null())
    job.readers = Number(file, counts, "reader", 1, kMostServers);
  for (const auto& flag : Field(json, "flags").items()) {
    if (!flag.value().is_string()) {
      FailDamaged(file, fmt::format("the flag {} is not a string", Quote(flag.key())));
    }
    job.flags[flag.key()] = flag.value().get<std::string>();
  }
  return job;
}

}  // namespace

std::string JobProcess::name() const {
  if (role == JobRole::kScheduler) return "scheduler";
  return fmt::format("{}{}", role == JobRole::kServer ? "server" : role_name(), id);
}

std::vector<JobProcess> JobSpec::Processes() const {
  std::vector<JobProcess> all;
  all.reserve(pservers + readers + 1 + trainers);
  for (uint32_t id = 0; id < pservers; ++id) all.push_back({JobRole::kServer, id});
  for (uint32_t id = 0; id < readers; ++id) all.push_back({JobRole::kReader, id});
  if (has_scheduler) all.push_back({JobRole::kScheduler, 0});
  for (uint32_t id = 0; id < trainers; ++id) all.push_back({JobRole::kTrainer, id});
  return all;
}

std::string JobFile::Serialize() const {
  for (const auto& [name, value] : job.flags) {
    try {
      std::ignore = Json(value).dump();
    } catch (const Json::type_error&) {
      Fail<InputError>("--{}: {} holds only UTF-8; give this flag to each process instead", name,
                       kJobFile);
    }
  }
  return ToJson(*this).dump(2) + '\n';
}

JobFile JobFile::Read(const Path& file) {
  const Json json = Json::parse(ReadFile(file, kLargestFile), nullptr, /*allow_exceptions=*/false);
  if (json.is_discarded()) FailDamaged(file, "not JSON in UTF-8");
  if (Field(json, "format") != kFormat) {
    Fail<InputError>("{}: not a job's file; `rowhouse job` writes them", file.string());
  }
  if (const uint32_t version = Number(file, json, "version", 1, UINT32_MAX); version > kVersion) {
    Fail<InputError>("{}: format version {} is newer than {}, the last known here; update Rowhouse",
                     file.string(), version, kVersion);
  }
  const JobSpec job = ReadJob(file, json);
  const uint32_t id = Number(file, json, "id", 0, UINT32_MAX);
  for (const JobProcess& process : job.Processes()) {
    if (process.id != id || Field(json, "role") != process.role_name()) continue;
    JobFile read{job, process};
    if (ToJson(read) != json) FailDamaged(file, "the checksum does not match");
    return read;
  }
  FailDamaged(file, "the role and id are of no process of this job");
}

}  // namespace rowhouse
