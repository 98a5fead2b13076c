// Which rows each process of a job reads.
#ifndef TOOLS_TRAIN_DATA_SOURCE_H_
#define TOOLS_TRAIN_DATA_SOURCE_H_

#include <optional>

#include "tools/train/options.h"

namespace rowhouse {

// Whether the paths differ from trainer to trainer.
bool NamesTrainers(const TrainOptions& options);

// The privacy ledger of that trainer's rows. It goes by their path, since a node may have another
// number after a restart.
Path LedgerFile(const TrainOptions& options, uint32_t trainer);

// What the paths name for that trainer, before any partition.
Dataset LoadData(const TrainOptions& options, uint32_t trainer);

// For the trainer that the options place, after any partition.
Dataset LoadOwnData(const TrainOptions& options);

// What a scheduler has use for: test rows and names. It may have neither.
std::optional<Dataset> LoadSchedulersData(const TrainOptions& options);

}  // namespace rowhouse

#endif  // TOOLS_TRAIN_DATA_SOURCE_H_
