// The tokeniser and the look-up of words, in an ONNX graph.

#ifndef MODELS_EXPORT_ONNX_WORDS_H_
#define MODELS_EXPORT_ONNX_WORDS_H_

#include <cstdint>
#include <optional>

#include "models/export/inference_model.h"
#include "models/export/onnx_graph.h"

namespace rowhouse {

// For each text: how many unknown words it has, how many of them are recognised, and the sum of
// their subwords' rows.
struct OnnxUnknownWords {
  OnnxGraph::Value count;
  OnnxGraph::Value recognised;
  OnnxGraph::Value subword_sums;
};

// Each has a row for each text, and a last one that is to be ignored.
struct OnnxWords {
  // The ids of the known words, padded on the right with -1.
  OnnxGraph::Value ids;
  // If the model has subwords.
  std::optional<OnnxUnknownWords> unknown;
};

// The model must have names.
OnnxWords FindWords(OnnxGraph& graph, const OnnxGraph::Value& texts, const InferenceModel& model);

// The polynomial keys of the runs in each row of `digits`, by length and then by start. A run that
// reaches into the zeros that pad a row gets a key that no table has.
OnnxGraph::Value RunKeys(OnnxGraph& graph, const OnnxGraph::Value& digits, int64_t shortest,
                         int64_t longest);

}  // namespace rowhouse

#endif  // MODELS_EXPORT_ONNX_WORDS_H_
