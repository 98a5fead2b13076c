// A model as an ONNX graph. docs/export.md describes its inputs and outputs.
#ifndef MODELS_EXPORT_ONNX_H_
#define MODELS_EXPORT_ONNX_H_

#include <cstdint>
#include <string>

#include "models/export/inference_model.h"
#include "models/export/saved_net.h"

namespace rowhouse {

// Protobuf reads no larger message.
inline constexpr uint64_t kMostOnnxBytes = INT32_MAX;

// The bytes of an .onnx file. Throws InputError if they would be more than `most_bytes`.
std::string ToOnnx(const InferenceModel& model, uint64_t most_bytes = kMostOnnxBytes);

// The same for a graph that tokenises too. Throws InputError if the model cannot have one.
std::string ToOnnxOfText(const InferenceModel& model);

// Every net fits in an ONNX file.
std::string ToOnnx(const SavedNet& net);

}  // namespace rowhouse

#endif  // MODELS_EXPORT_ONNX_H_
