// Refusing now what would otherwise fail after a pass or a round.
#ifndef TOOLS_TRAIN_OUTPUTS_H_
#define TOOLS_TRAIN_OUTPUTS_H_

#include <functional>

#include "tools/train/subject.h"

namespace rowhouse {

// The summary's place, and the model's if this process saves.
void CheckOutputs(const TrainOptions& options, bool saves);

// Refuses a folder that lacks the room for one model. Warns if it lacks that for all the epochs,
// from 1 to `last`, that the run `saves`, or holds others from an earlier run.
void CheckModelFolder(const Path& folder, const Subject& subject, uint32_t last,
                      const std::function<bool(uint32_t)>& saves);

}  // namespace rowhouse

#endif  // TOOLS_TRAIN_OUTPUTS_H_
