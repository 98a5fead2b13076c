#include "tools/train/devices.h"

#include <glog/logging.h>

#include "models/tagspace/cuda/cuda_tagspace.h"

namespace rowhouse {

void OpenDevices(const TrainOptions& options) {
  if (options.gpus == 0) return;
  const std::string names = OpenGpus(options.gpus);
  LOG(INFO) << "computing on " << names;
}

std::unique_ptr<Model> NewTagSpace(const TrainOptions& options, const TagSpaceConfig& config) {
  TagSpace on_cpu(config, options.optimizer, options.trainer.seed);
  if (options.gpus > 0) return NewCudaTagSpace(std::move(on_cpu), {.devices = options.gpus});
  return std::make_unique<TagSpace>(std::move(on_cpu));
}

}  // namespace rowhouse
