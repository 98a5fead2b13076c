#ifndef MODELS_TAGSPACE_FAMILY_H_
#define MODELS_TAGSPACE_FAMILY_H_

#include "models/family.h"

namespace rowhouse {

const ModelFamily& TagSpaceFamily();

}  // namespace rowhouse

#endif  // MODELS_TAGSPACE_FAMILY_H_
