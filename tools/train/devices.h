// Where TagSpace computes: on the CPU, or on the GPUs of --use_cuda=1.
#ifndef TOOLS_TRAIN_DEVICES_H_
#define TOOLS_TRAIN_DEVICES_H_

#include <memory>

#include "tools/train/options.h"

namespace rowhouse {

// A process that will train calls this before it reads its data. Throws InputError if the GPUs that
// the options ask for cannot be used.
void OpenDevices(const TrainOptions& options);

// It touches no GPU until it computes, so a scheduler needs none.
std::unique_ptr<Model> NewTagSpace(const TrainOptions& options, const TagSpaceConfig& config);

}  // namespace rowhouse

#endif  // TOOLS_TRAIN_DEVICES_H_
