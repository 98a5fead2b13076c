// Whether a run augments its images, which the flag and the data decide together.
#ifndef TOOLS_TRAIN_AUGMENTATION_H_
#define TOOLS_TRAIN_AUGMENTATION_H_

#include <optional>

#include "tools/train/options.h"

namespace rowhouse {

// The shape of the data's images, if the run augments them.
std::optional<InputShape> AugmentedShape(const TrainOptions& options, const Dataset& data);

// Adds that to the settings, for data where it is done or usual. Refuses --augment for data that
// are no images.
TrainOptions ResolveAugmentation(TrainOptions options, const Dataset& data);

}  // namespace rowhouse

#endif  // TOOLS_TRAIN_AUGMENTATION_H_
