// Strings to characters, in an ONNX graph. Its standard operators can only cut a string at a fixed
// delimiter, so the graph cuts at each character of the model's alphabet in turn. From there on,
// tokenising is arithmetic.

#ifndef MODELS_EXPORT_ONNX_CHARACTERS_H_
#define MODELS_EXPORT_ONNX_CHARACTERS_H_

#include <cstdint>

#include "models/export/onnx_graph.h"
#include "models/text/text_names.h"

namespace rowhouse {

// The folded characters of all texts in one list. Each text has kEndOfText after it, and a space
// comes before the first. One more text is added at the end, so that no list is ever empty.
struct OnnxCharacters {
  static constexpr int64_t kEndOfText = 0;
  // Among the groupings.
  static constexpr int64_t kMark = 4;

  OnnxGraph::Value codes;
  // A Grouping for each, or kMark.
  OnnxGraph::Value groupings;
};

// Characters are folded one by one, so an accent that is written apart is not joined to its letter.
// A run of characters that the words lack becomes one, with a code that no word has.
OnnxCharacters SplitIntoCharacters(OnnxGraph& graph, const OnnxGraph::Value& texts,
                                   const TextNames& names);

}  // namespace rowhouse

#endif  // MODELS_EXPORT_ONNX_CHARACTERS_H_
