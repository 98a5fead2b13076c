// A model_dir: a folder epoch_N for each saved pass, and current.json, which names the one to use.
#ifndef MODELS_EXPORT_MODEL_DIR_H_
#define MODELS_EXPORT_MODEL_DIR_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "ps/base/disk.h"

namespace rowhouse {

// Epochs count from 1.
Path EpochFolder(const Path& model_dir, uint32_t epoch);

// N, if the last part of the path is epoch_N.
std::optional<uint32_t> EpochOf(const Path& folder);

// Makes an epoch that was published the model_dir's current one. Before it, the same run
// has saved the multiples of `every`; none if that is 0.
void PublishCurrent(Disk& disk, const Path& model_dir, uint32_t epoch,
                    std::optional<uint32_t> every = {});

// In ascending order. Throws InputError if the folder cannot be listed.
std::vector<uint32_t> SavedEpochs(const Path& model_dir);

// Those of them that the latest run has saved, as far as current.json tells.
std::vector<uint32_t> EpochsOfLatestRun(const Path& model_dir);

// Whether the folder is itself a model, rather than a model_dir.
bool IsModel(const Path& folder);

// The model that a user means by `folder`: itself if it is one, or else its current epoch.
// Throws InputError if there is neither.
Path ResolveModel(const Path& folder);

}  // namespace rowhouse

#endif  // MODELS_EXPORT_MODEL_DIR_H_
