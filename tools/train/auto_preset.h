// Settings chosen for the data: by rule from the numbers of tags and rows, and by trials on a
// held-out slice of the training rows. The choices are a function of those rows and the flags, so
// all trainers of a job make the same. They may change from release to release.
#ifndef TOOLS_TRAIN_AUTO_PRESET_H_
#define TOOLS_TRAIN_AUTO_PRESET_H_

#include "tools/train/options.h"

namespace rowhouse {

// Returns the options to train with, and logs them as flags. Under the other preset they stay as
// they are.
TrainOptions ChooseSettings(const TrainOptions& options, const Dataset& data);

// The same, where a reader has `chosen`. Given flags still win.
TrainOptions AdoptSettings(const TrainOptions& options, Settings chosen, const Dataset& data);

}  // namespace rowhouse

#endif  // TOOLS_TRAIN_AUTO_PRESET_H_
