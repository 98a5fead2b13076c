// A saved model, in memory.
#ifndef MODELS_EXPORT_INFERENCE_MODEL_H_
#define MODELS_EXPORT_INFERENCE_MODEL_H_

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "models/export/ngram_index.h"
#include "models/export/tag_directions.h"
#include "models/tagspace/config.h"
#include "models/tagspace/tagspace.h"
#include "models/text/text_names.h"
#include "ps/base/disk.h"
#include "ps/base/floats.h"
#include "ps/table/spec.h"

namespace rowhouse {

// Immutable, and so safe to share between threads. TagRanker and Evaluation compute with it.
class InferenceModel {
 public:
  // Reads and verifies the model in an epoch's folder (see ResolveModel). Throws InputError if a
  // file is missing, damaged, foreign or of a newer format.
  explicit InferenceModel(const Path& folder);

  // Only the encoder and its sizes are saved; the settings of the loss are the defaults.
  const TagSpaceConfig& config() const { return config_; }

  // Null for a model that knows only ids.
  const TextNames* names() const { return names_ ? &*names_ : nullptr; }

  // Row after row, laid out as in training. Empty for a table that the network does not have.
  std::span<const float> table(TagSpace::Table table) const { return tables_[table]; }

  // For a bag: the key of each row of table(kNgramEmb), ascending. There may be none.
  std::span<const Key> ngram_keys() const { return ngram_keys_; }

  // The same weights, arranged for ranking.
  const NgramIndex& ngram_index() const { return ngram_index_; }
  const TagDirections& tag_directions() const { return tag_directions_; }

 private:
  TagSpaceConfig config_;
  std::optional<TextNames> names_;
  std::array<Floats, TagSpace::kTableCount> tables_;
  std::vector<Key> ngram_keys_;
  NgramIndex ngram_index_;
  TagDirections tag_directions_;
};

}  // namespace rowhouse

#endif  // MODELS_EXPORT_INFERENCE_MODEL_H_
