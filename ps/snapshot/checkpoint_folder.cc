#include "ps/snapshot/checkpoint_folder.h"

#include <algorithm>
#include <map>

#include "ps/base/fail.h"
#include "ps/disk/damage.h"
#include "ps/snapshot/parts.h"

namespace rowhouse {
namespace {

constexpr std::string_view kWholeRecord = "checkpoint.sst";
constexpr std::string_view kUnfinishedRecord = "unfinished.sst";
constexpr uint64_t kCheckpointFormat = 1;

// The entries of a record are all numbers.
using CheckpointRecord = std::map<std::string, uint64_t>;

CheckpointRecord ReadRecord(FileSystem files, const Path& file) {
  CheckpointRecord record;
  SstReader reader(files, file);
  while (const auto entry = reader.Next())
    record.emplace(entry->key, NumberIn(entry->value, "").value_or(0));
  return record;
}

// 0 if the record is damaged.
uint64_t FieldOf(FileSystem files, const Path& record, const std::string& field) {
  uint64_t number = 0;
  DamageMetBy([&] { number = ReadRecord(files, record)[field]; });
  return number;
}

}  // namespace

Path CheckpointFolder::Part(const std::string& name, uint32_t server) const {
  return SnapshotPath(ServerFolder(path_ / name, server), kStep);
}

FileSystem::Lock CheckpointFolder::TryLock() const {
  files_.MakeLastingFolder(path_);
  return files_.TryLock(path_ / ".lock");
}

std::vector<std::string> CheckpointFolder::NamesWith(std::string_view record) const {
  if (!files_.Exists(path_)) return {};
  std::vector<std::string> names = files_.List(path_);
  std::erase_if(names, [&](const std::string& name) {
    return !IsCheckpointName(name) || !HasRecord(name, record);
  });
  return names;
}

std::vector<std::string> CheckpointFolder::Whole() const {
  std::vector<std::string> names = NamesWith(kWholeRecord);
  std::map<std::string, uint64_t> numbers;
  for (const std::string& name : names)
    numbers[name] = FieldOf(files_, path_ / name / kWholeRecord, "number");
  std::ranges::stable_sort(names, {}, [&](const std::string& name) { return numbers[name]; });
  return names;
}

// A copy of the folder that was made twice may have both records.
std::vector<std::string> CheckpointFolder::Unfinished() const {
  std::vector<std::string> names = NamesWith(kUnfinishedRecord);
  std::erase_if(
      names, [&](const std::string& name) { return files_.Exists(path_ / name / kWholeRecord); });
  return names;
}

bool CheckpointFolder::HasRecord(const std::string& name, std::string_view record) const {
  return files_.IsFolder(path_ / name) && files_.Exists(path_ / name / record);
}

void CheckpointFolder::CheckWhole(const std::string& name) const {
  if (HasRecord(name, kWholeRecord)) return;
  Fail<NotFoundError>("there is no checkpoint {} in {}; list the checkpoints to see their names",
                      Quote(name), path_.native());
}

void CheckpointFolder::Begin(const std::string& name, CheckpointIdentity identity) const {
  const Path folder = path_ / name;
  if (HasRecord(name, kWholeRecord)) FailForTakenName(name);
  if (files_.Exists(folder) && (!files_.IsFolder(folder) || !files_.List(folder).empty())) {
    Fail<InputError>("{} is in the way of checkpoint {}; move it away, or choose another name",
                     folder.native(), Quote(name));
  }
  if (shard_.index != 0) return;
  const std::vector<std::string> earlier = Whole();
  const uint64_t last =
      earlier.empty() ? 0 : FieldOf(files_, path_ / earlier.back() / kWholeRecord, "number");
  const CheckpointRecord record = {{"format", kCheckpointFormat},
                                   {"id", identity.id},
                                   {"number", last + 1},
                                   {"servers", identity.servers}};
  files_.MakeLastingFolder(folder);
  SstWriter writer(files_, folder / kUnfinishedRecord);
  for (const auto& [key, number] : record) writer.Put(key, std::to_string(number));
  writer.Finish();
  files_.SyncFolder(folder);
}

void CheckpointFolder::RenameRecord(const std::string& name, std::string_view from,
                                    std::string_view to) const {
  files_.Rename(path_ / name / from, path_ / name / to);
  files_.SyncFolder(path_ / name);
}

void CheckpointFolder::Commit(const std::string& name) const {
  RenameRecord(name, kUnfinishedRecord, kWholeRecord);
}

uint64_t CheckpointFolder::Withdraw(const std::string& name) const {
  CheckWhole(name);
  const uint64_t id = FieldOf(files_, path_ / name / kWholeRecord, "id");
  RenameRecord(name, kWholeRecord, kUnfinishedRecord);
  return id;
}

// It removes every part that it sees, as another number of servers may have written them.
void CheckpointFolder::Remove(const std::string& name, uint64_t id) const try {
  const Path folder = path_ / name;
  if (!files_.IsFolder(folder)) return;
  if (files_.Exists(folder / kWholeRecord)) {
    if (id == 0 || FieldOf(files_, folder / kWholeRecord, "id") != id) return;
    files_.Remove(folder / kWholeRecord);
  }
  for (const std::string& entry : files_.List(folder)) {
    if (NumberIn(entry, kServerPrefix)) files_.Remove(folder / entry);
  }
  // Parts that outlived the record would never be removed.
  files_.SyncFolder(folder);
  if (shard_.index == 0) files_.Remove(folder / kUnfinishedRecord);
  if (files_.List(folder).empty()) files_.Remove(folder);
} catch (const Error&) {
  // Another server of this machine may have been quicker.
  if (files_.Exists(path_ / name)) throw;
}

CheckpointIdentity CheckpointFolder::Find(const std::string& name) const {
  CheckWhole(name);
  const Path file = path_ / name / kWholeRecord;
  CheckpointRecord record = ReadRecord(files_, file);
  if (record["format"] != kCheckpointFormat) {
    Fail<InputError>("{} has checkpoint format {}, and this version reads {}; upgrade Rowhouse",
                     file.native(), record["format"], kCheckpointFormat);
  }
  return {record["id"], static_cast<uint32_t>(record["servers"])};
}

std::string CheckpointFolder::Load(const std::string& name, CheckpointIdentity identity,
                                   TableSet& tables) const {
  if (identity.servers == 0 || identity.servers > kMostServers)
    Fail<InputError>("its record counts {} servers", identity.servers);
  const bool dealt_alike = identity.servers == shard_.count;
  std::vector<FoundSnapshot> parts;
  for (uint32_t server = 0; server < identity.servers; ++server) {
    if (dealt_alike && server != shard_.index) continue;
    const Path path = Part(name, server);
    if (!files_.Exists(path)) {
      Fail<InputError>(
          "{} is missing; copy it there from the machine of server {} of the {} that wrote the "
          "checkpoint",
          path.native(), server, identity.servers);
    }
    Contents contents = ReadContents(files_, path);
    if (contents.label.id != identity.id || contents.shard.index != server)
      Fail<InputError>("{} belongs to another checkpoint or server; put the right folder there",
                       path.native());
    parts.push_back({path, kStep, std::move(contents)});
  }
  LoadParts(files_, parts, shard_, tables);
  Contents& first = parts[0].contents.value();
  if (dealt_alike) CheckRowCounts(first, tables);
  return shard_.index == 0 ? std::move(first.label.appendix) : "";
}

}  // namespace rowhouse
