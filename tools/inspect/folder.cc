#include "tools/inspect/folder.h"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <utility>

#include "models/export/model_dir.h"
#include "models/families.h"
#include "ps/snapshot/gathered.h"
#include "ps/table/spec_text.h"
#include "tools/inspect/description.h"
#include "tools/job/job_folder.h"

namespace rowhouse {
namespace {

// Reading a model verifies every byte of it.
Json DescribeModel(const Path& folder) {
  Json json = {{"type", "model"}};
  for (const auto& [name, value] : OpenModel(folder)->Describe()) {
    Json& field = json[name];
    if (const auto* number = std::get_if<uint64_t>(&value)) field = *number;
    if (const auto* text = std::get_if<std::string>(&value)) field = *text;
  }
  return json;
}

Json DescribeModelDir(const Path& folder) {
  const Path current = ResolveModel(folder);
  Json epochs = Json::array();
  for (const uint32_t epoch : SavedEpochs(folder)) {
    Json& entry = epochs.emplace_back(Json{{"epoch", epoch}});
    entry.update(DescribeModel(EpochFolder(folder, epoch)));
    entry.erase("type");
  }
  ShareFields(epochs);  // Runs of different networks may have saved into one folder.
  return {{"type", "model_dir"}, {"current", EpochOf(current).value_or(0)}, {"epochs", epochs}};
}

Json DescribeSavedTable(const SavedTable& table) {
  Json json = DescribeTable(
      {.spec = ToSettings(table.spec), .rows = table.rows, .step = table.clock.steps});
  json.erase("bytes");
  return json;
}

// What an unreadable label would have said is null.
Json DescribeSnapshot(const FoundSnapshot& found) {
  const Contents contents = found.contents.value_or(Contents{});
  const auto known = [&](const Json& value) { return found.contents ? value : Json(); };
  uint64_t rows = 0;
  uint64_t bytes = 0;
  for (const SavedTable& table : contents.tables) rows += table.rows;
  for (const SavedLayer& layer : contents.layers) bytes += layer.bytes;
  for (const SavedColdRows& cold : contents.cold) {
    for (const ColdFile& file : cold.files) bytes += file.facts.bytes;
  }
  return {{"path", found.path},
          {"step", found.step},
          {"id", known(fmt::format("{:016x}", contents.label.id))},
          {"shard", known(contents.shard.index)},
          {"shards", known(contents.shard.count)},
          {"rows", known(rows)},
          {"layers", known(contents.layers.size())},
          {"bytes", known(bytes)},
          {"damage", found.damage.empty() ? Json() : Json(found.damage)}};
}

Json DescribeOneSnapshot(const FoundSnapshot& found) {
  Json json = {{"type", "snapshot"}};
  json.update(DescribeSnapshot(found));
  if (!found.contents) return json;
  json["job"] = json["tables"] = Json::array();
  for (const auto& [name, value] : found.contents->label.job) {
    json["job"].push_back({{"name", name}, {"value", value}});
  }
  for (const SavedTable& table : found.contents->tables) {
    json["tables"].push_back(DescribeSavedTable(table));
  }
  return json;
}

Json DescribeSnapshots(const Path& folder, std::vector<FoundSnapshot> snapshots) {
  std::ranges::for_each(snapshots, Verify);
  // A running job may have deleted some meanwhile.
  std::erase_if(snapshots, [](const FoundSnapshot& found) { return !exists(found.path); });
  if (snapshots.size() == 1 && snapshots[0].path == folder)
    return DescribeOneSnapshot(snapshots[0]);
  Json list = Json::array();
  for (const FoundSnapshot& found : snapshots) list.push_back(DescribeSnapshot(found));
  return {{"type", "snapshot_dir"}, {"snapshots", list}};
}

Json DescribeProcess(JobProcess process, const std::string& public_key) {
  return {{"name", process.name()},
          {"role", process.role_name()},
          {"id", process.id},
          {"public_key", public_key}};
}

Json DescribeJob(const Path& folder) {
  Json json;
  JobSpec job;
  if (IsProcessFolder(folder)) {
    const JobFile file = JobFile::Read(folder / kJobFile);
    job = file.job;
    json["type"] = "job_process";
    json.update(DescribeProcess(file.process, VerifyKeys(folder, file)));
  } else {
    const VerifiedJob verified = VerifyJob(folder);
    job = verified.job;
    json["type"] = "job";
    for (size_t i = 0; const JobProcess& process : job.Processes()) {
      json["processes"].push_back(DescribeProcess(process, verified.public_keys[i++]));
    }
  }
  json.update({{"pservers", job.pservers}, {"trainers", job.trainers}, {"flags", Json::array()}});
  for (const auto& [name, value] : job.flags)
    json["flags"].push_back({{"name", name}, {"value", value}});
  return json;
}

Json DescribeFolder(const Path& folder) {
  if (IsModel(folder)) return DescribeModel(folder);
  // Some other program may have left a job.json among models.
  if (IsJobFolder(folder) && SavedEpochs(folder).empty()) return DescribeJob(folder);
  std::vector<FoundSnapshot> snapshots = FindSnapshotsAt(folder);
  if (snapshots.empty()) return DescribeModelDir(folder);
  return DescribeSnapshots(folder, std::move(snapshots));
}

// Damaged snapshots are described beside the whole ones, and only then are they an error.
void CheckNoDamage(const Json& description) {
  for (const Json& entry : description.value("snapshots", Json::array({description}))) {
    const Json damage = entry.value("damage", Json());
    if (damage.is_string()) throw InputError(damage.get<std::string>());
  }
}

}  // namespace

void InspectFolder(const Path& folder, bool as_json) {
  const Json description = DescribeFolder(folder);
  fmt::print("{}", as_json ? ToJsonLine(description) : ToText(description));
  CheckNoDamage(description);
}

}  // namespace rowhouse
