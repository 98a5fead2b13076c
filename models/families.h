// The one list of model families.
#ifndef MODELS_FAMILIES_H_
#define MODELS_FAMILIES_H_

#include "models/family.h"

namespace rowhouse {

// A program may add its own before it does anything else.
std::vector<const ModelFamily*>& Families();
std::vector<std::string_view> NetworkNames();
// Null if there is none.
const ModelFamily* FindFamily(std::string_view network);

// The model in an epoch's folder (see ResolveModel), whatever its family.
std::unique_ptr<SavedModel> OpenModel(const Path& folder);

}  // namespace rowhouse

#endif  // MODELS_FAMILIES_H_
