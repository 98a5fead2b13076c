#ifndef TOOLS_TRAIN_RUN_TRAINER_H_
#define TOOLS_TRAIN_RUN_TRAINER_H_

#include "tools/train/options.h"

namespace rowhouse {

// The life of a trainer process, local or distributed: load, join, train, report.
void RunTrainer(const TrainOptions& options);

}  // namespace rowhouse

#endif  // TOOLS_TRAIN_RUN_TRAINER_H_
