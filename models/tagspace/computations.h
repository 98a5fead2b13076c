// A batch's way through each of the encoders. The config must outlive the computation.
#ifndef MODELS_TAGSPACE_COMPUTATIONS_H_
#define MODELS_TAGSPACE_COMPUTATIONS_H_

#include <memory>

#include "models/model.h"
#include "models/tagspace/config.h"

namespace rowhouse {

std::unique_ptr<Computation> NewConvComputation(const TagSpaceConfig& config);
std::unique_ptr<Computation> NewBagComputation(const TagSpaceConfig& config);

}  // namespace rowhouse

#endif  // MODELS_TAGSPACE_COMPUTATIONS_H_
