// The Computation for each encoder. The config must outlive the computation.
#ifndef MODELS_TAGSPACE_COMPUTATIONS_H_
#define MODELS_TAGSPACE_COMPUTATIONS_H_

#include <memory>

#include "models/model.h"
#include "models/tagspace/config.h"
#include "models/tagspace/tag_loss.h"
#include "models/text/subwords.h"

namespace rowhouse {

std::unique_ptr<Computation> NewConvComputation(const TagSpaceConfig& config,
                                                std::unique_ptr<TagLoss> loss);
std::unique_ptr<Computation> NewBagComputation(const TagSpaceConfig& config,
                                               std::unique_ptr<TagLoss> loss);
// `subwords` may be null, and must outlive it too.
std::unique_ptr<Computation> NewWeightedBagComputation(const TagSpaceConfig& config,
                                                       const SubwordIndex* subwords,
                                                       std::unique_ptr<TagLoss> loss);

}  // namespace rowhouse

#endif  // MODELS_TAGSPACE_COMPUTATIONS_H_
