// What a job goes on from, besides its config and its data.

#ifndef WORKER_JOB_ORIGIN_H_
#define WORKER_JOB_ORIGIN_H_

#include <memory>
#include <optional>
#include <vector>

#include "models/family.h"
#include "worker/data/word_vectors.h"

namespace rowhouse {

struct JobConfig;

struct JobOrigin {
  // That of "init_from", and those of "pretrained_vectors". At most one is set.
  std::shared_ptr<const SavedModel> model{};
  std::shared_ptr<const WordVectors> vectors{};
  // The settings of the snapshot that it resumes from, if the first release began the job. That
  // read text otherwise and had another preset, so the job keeps to what it did.
  std::optional<Settings> first_release_job{};

  bool has_weights() const { return model || vectors; }

  // If it has any. The spec's words and tags must start with the model's.
  std::vector<TableValues> WeightsFor(const ModelSpec& spec) const;

  // Gives the config what follows from the origin. Throws InputError if it says otherwise.
  void Impose(JobConfig& config) const;
};

// For JobOrigin::first_release_job, by the servers' folders that lie in it.
std::optional<Settings> FirstReleaseJobIn(const Path& snapshot_dir);

// Opens the files that the config names. Throws InputError if they are unfit.
JobOrigin ReadOrigin(const JobConfig& config);

}  // namespace rowhouse

#endif  // WORKER_JOB_ORIGIN_H_
