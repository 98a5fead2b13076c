// A saved model, in memory.
#ifndef MODELS_EXPORT_INFERENCE_MODEL_H_
#define MODELS_EXPORT_INFERENCE_MODEL_H_

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "models/export/manifest.h"
#include "models/export/ngram_index.h"
#include "models/export/tag_directions.h"
#include "models/export/weights_layout.h"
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

  // From weights in memory, whose subwords are folded in. If `subwords` is null, that index is
  // built when it is first needed.
  InferenceModel(const Manifest& manifest, TagSpaceWeights weights, std::optional<TextNames> names,
                 std::shared_ptr<const SubwordIndex> subwords);

  const Manifest& manifest() const { return manifest_; }
  const TagSpaceConfig& config() const { return manifest_.config; }

  // Null for a model that knows only ids.
  const TextNames* names() const { return names_ ? &*names_ : nullptr; }

  // The fitted one, or else what is usual for the loss.
  Calibration calibration() const;

  // Row after row. Empty for a table that the network does not have.
  const TagSpaceWeights& weights() const { return weights_; }
  std::span<const float> table(size_t table) const { return weights_.tables[table]; }

  // For a bag: the key of each n-gram that has a row, ascending, and those rows. There may be none.
  std::span<const Key> ngram_keys() const { return weights_.ngram_keys; }
  std::span<const float> ngram_table() const { return table(TagSpace::NgramTableOf(config())); }

  // Only if the config has rows for them. Most texts need no index, so the first call makes it.
  const SubwordIndex& subwords() const;

  // The same weights, arranged for ranking. With axes there are no directions.
  const NgramIndex& ngram_index() const { return ngram_index_; }
  const TagDirections& tag_directions() const { return tag_directions_; }

 private:
  struct LazySubwords {
    std::mutex mutex;
    std::shared_ptr<const SubwordIndex> index;
  };

  InferenceModel(const Path& folder, const Manifest& manifest);

  Manifest manifest_;
  TagSpaceWeights weights_;
  std::optional<TextNames> names_;
  std::shared_ptr<LazySubwords> subwords_ = std::make_shared<LazySubwords>();
  NgramIndex ngram_index_;
  TagDirections tag_directions_;
};

// What is usual for a loss, where no rows were held out to fit a calibration on.
Calibration UsualCalibration(const TagSpaceConfig& config, bool independent);

}  // namespace rowhouse

#endif  // MODELS_EXPORT_INFERENCE_MODEL_H_
