#include "tools/job/job_folder.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <map>
#include <optional>
#include <utility>

#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "ps/wire/keys.h"

namespace rowhouse {
namespace {

namespace fs = std::filesystem;

using KeysByProcess = std::map<JobProcess, std::string>;

// Trainers call the scheduler, and both call the servers and readers.
bool Calls(JobProcess caller, JobProcess called) {
  return caller.role > called.role && caller.role != JobRole::kReader;
}

// What `own` has to know of the others. It lacks the secret.
KeyRing RingOf(JobProcess own, const KeysByProcess& public_keys) {
  KeyRing ring;
  for (const auto& [other, key] : public_keys) {
    if (Calls(other, own)) ring.allowed[other.name()] = key;
    if (!Calls(own, other)) continue;
    if (other.role == JobRole::kScheduler) {
      ring.scheduler = key;
    } else {
      (other.role == JobRole::kServer ? ring.servers : ring.readers).push_back(key);
    }
  }
  return ring;
}

// Null if the two have nothing to do with each other.
const std::string* KeyIn(const KeyRing& ring, JobProcess own, JobProcess other) {
  if (Calls(other, own)) return &ring.allowed.at(other.name());
  if (!Calls(own, other)) return nullptr;
  if (other.role == JobRole::kReader) return &ring.readers[other.id];
  return other.role == JobRole::kServer ? &ring.servers[other.id] : &ring.scheduler;
}

KeyRing ReadRing(const Path& folder, const JobFile& file) {
  KeysByProcess any;
  for (const JobProcess& process : file.job.Processes()) any[process] = "any";
  return ReadKeyRing(folder, RingOf(file.process, any));
}

std::optional<JobProcess> ProcessNamed(const std::string& name) {
  uint32_t id = 0;
  const size_t digits = std::min(name.find_first_of("0123456789"), name.size());
  std::from_chars(name.data() + digits, name.data() + name.size(), id);
  for (const JobRole role :
       {JobRole::kServer, JobRole::kReader, JobRole::kScheduler, JobRole::kTrainer}) {
    if (JobProcess{role, id}.name() == name) return JobProcess{role, id};
  }
  return std::nullopt;
}

[[noreturn]] void FailTaken(const Path& folder) {
  Fail<InputError>("{} exists, and a job's keys are never overwritten; name a new folder",
                   folder.string());
}

}  // namespace

void WriteJob(Disk& disk, const Path& folder, const JobSpec& job,
              const std::function<void(const Path&)>& finish) {
  // It refuses some flags, and no folder should be left then.
  JobFile{job, {}}.Serialize();
  KeysByProcess secret_keys;
  KeysByProcess public_keys;
  for (const JobProcess& process : job.Processes()) {
    public_keys[process] = PublicKeyOf(secret_keys[process] = NewSecretKey());
  }
  WriteNewFolder(disk, folder, [&](const Path& staged) {
    for (const auto& [process, secret_key] : secret_keys) {
      ThrowIfInterrupted();
      KeyRing ring = RingOf(process, public_keys);
      ring.secret_key = secret_key;
      WriteKeyRing(disk, staged / process.name(), ring);
      PublishFile(disk, staged / process.name() / kJobFile, JobFile{job, process}.Serialize());
    }
    if (finish) finish(staged);
  });
}

void WriteNewFolder(Disk& disk, const Path& folder, const std::function<void(const Path&)>& fill) {
  const Path place = folder.has_filename() ? folder : folder.parent_path();
  std::error_code ignored;
  if (PathExists(place) && !(fs::is_directory(place, ignored) && fs::is_empty(place, ignored)))
    FailTaken(place);
  if (place.has_parent_path()) disk.MakeFolder(place.parent_path());
  const Staged staged(disk, place);
  disk.MakeFolder(staged.path());
  fill(staged.path());
  // Unlike publishing, this cannot replace a job that another process has just put there.
  if (std::rename(staged.path().c_str(), place.c_str()) == 0) return;
  if (errno == ENOTEMPTY || errno == EEXIST) FailTaken(place);
  Fail<InputError>("{}: cannot put the job there: {}; name a new folder", place.string(),
                   LastSystemError());
}

bool IsProcessFolder(const Path& folder) {
  if (PathExists(folder / kJobFile)) return true;
  const Path name = (folder / "").parent_path().filename();
  return ProcessNamed(name) && (PathExists(folder / "allowed") || PathExists(folder / "servers"));
}

bool IsJobFolder(const Path& folder) {
  return IsProcessFolder(folder) ||
         std::ranges::any_of(ProcessesIn(folder), [&](JobProcess process) {
           return IsProcessFolder(folder / process.name());
         });
}

std::vector<JobProcess> ProcessesIn(const Path& job_folder) {
  std::vector<JobProcess> found;
  std::error_code as_if_empty;
  for (const Path& path : fs::directory_iterator(job_folder, as_if_empty)) {
    if (const auto process = ProcessNamed(path.filename())) found.push_back(*process);
  }
  std::ranges::sort(found);
  return found;
}

JobFile ReadJobFileOf(const Path& job_folder, JobProcess process) {
  const Path path = job_folder / process.name() / kJobFile;
  JobFile file = JobFile::Read(path);
  if (file.process != process) {
    Fail<InputError>("{}: it is that of {}; copy the folder of {} again", path.string(),
                     file.process.name(), process.name());
  }
  return file;
}

std::string VerifyKeys(const Path& process_folder, const JobFile& file) {
  return PublicKeyOf(ReadRing(process_folder, file).secret_key);
}

VerifiedJob VerifyJob(const Path& job_folder) {
  const JobProcess first = ProcessesIn(job_folder).at(0);
  VerifiedJob verified{ReadJobFileOf(job_folder, first).job, {}};
  KeysByProcess public_keys;
  std::map<JobProcess, KeyRing> rings;
  for (const JobProcess& process : verified.job.Processes()) {
    const Path folder = job_folder / process.name();
    if (!PathExists(folder)) {
      Fail<InputError>("{} is missing; put it back, or inspect one process's folder",
                       folder.string());
    }
    const JobFile file = ReadJobFileOf(job_folder, process);
    if (file.job != verified.job) {
      Fail<InputError>("{} has other settings than {}; take all folders from one `rowhouse job`",
                       folder.string(), first.name());
    }
    KeyRing& ring = rings[process] = ReadRing(folder, file);
    verified.public_keys.push_back(public_keys[process] =
                                       PublicKeyOf(std::exchange(ring.secret_key, {})));
  }
  for (const auto& [own, ring] : rings) {
    for (const auto& [other, key] : public_keys) {
      if (const std::string* known = KeyIn(ring, own, other); known != nullptr && *known != key) {
        Fail<InputError>(
            "{}: {} does not have the key by which {} knows it; take all folders from one "
            "`rowhouse job`",
            job_folder.string(), other.name(), own.name());
      }
    }
  }
  return verified;
}

}  // namespace rowhouse
