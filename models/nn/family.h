#ifndef MODELS_NN_FAMILY_H_
#define MODELS_NN_FAMILY_H_

#include "models/family.h"

namespace rowhouse {

// The networks for images and numbers.
const ModelFamily& NetFamily();

}  // namespace rowhouse

#endif  // MODELS_NN_FAMILY_H_
