#ifndef MODELS_CLICK_CLICK_ONNX_H_
#define MODELS_CLICK_CLICK_ONNX_H_

#include <string>

#include "models/click/click_files.h"

namespace rowhouse {

// The bytes of an .onnx file, whose inputs docs/export.md describes. Throws InputError if they are
// more than one can hold.
std::string ToOnnx(const ClickModel& model, const ClickWeights& weights);

}  // namespace rowhouse

#endif  // MODELS_CLICK_CLICK_ONNX_H_
