// Helpers for tagging new text with a saved model.
#ifndef MODELS_EXPORT_TEXT_MODEL_H_
#define MODELS_EXPORT_TEXT_MODEL_H_

#include <string_view>

#include "models/export/inference_model.h"
#include "ps/base/disk.h"

namespace rowhouse {

// Throws InputError if the names of the model in that folder are null.
void CheckReadsText(const TextNames* names, const Path& folder);

// The model in an epoch's folder, or a model_dir's current one. Throws InputError unless it is
// whole and has names.
InferenceModel OpenTextModel(const Path& path);

// A tag's name as answers give it: without a leading __label__.
std::string_view BareTag(std::string_view name);

}  // namespace rowhouse

#endif  // MODELS_EXPORT_TEXT_MODEL_H_
