// Which words of a text weighed most for a tag: those without which its raw score falls furthest.

#ifndef MODELS_EXPORT_EXPLANATION_H_
#define MODELS_EXPORT_EXPLANATION_H_

#include <span>
#include <string_view>
#include <vector>

#include "models/family.h"

namespace rowhouse {

struct WeighedWord {
  // As the tokeniser gave it. It points into the model's names, or into the example.
  std::string_view word;
  float weight = 0;
};

// For each of the tags, the few words that raised its score most, the weightiest first. The model
// must have names. The work grows with the square of a text's length, so only its start is looked
// at.
std::vector<std::vector<WeighedWord>> Explain(SavedModel& model, Example text,
                                              std::span<const ScoredTag> tags);

}  // namespace rowhouse

#endif  // MODELS_EXPORT_EXPLANATION_H_
