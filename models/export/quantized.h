// A small form of TagSpace's weights. Each becomes a whole number of its row's step, most of them 0
// or near it; n-grams that matter little are dropped; and all is deflated. See
// docs/model-format.md.

#ifndef MODELS_EXPORT_QUANTIZED_H_
#define MODELS_EXPORT_QUANTIZED_H_

#include "models/export/checked_file.h"
#include "models/export/inference_model.h"

namespace rowhouse {

// Replaces whatever was at the folder, or leaves it as it was.
void PublishQuantized(Disk& disk, const Path& folder, const InferenceModel& model);

// Reads the whole file, which is at `path`. Throws InputError.
TagSpaceWeights ReadQuantized(CheckedFile& file, const Path& path, const Manifest& manifest);

}  // namespace rowhouse

#endif  // MODELS_EXPORT_QUANTIZED_H_
