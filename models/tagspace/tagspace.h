// TagSpace (Weston, Chopra and Adams, 2014): an encoder turns a text into a vector, and a loss
// (tag_loss.h) draws that vector closer to the embedding of the text's own tag than to those of
// other tags. With the convolution (conv_encoder.h) and the hardest negative (ranking_loss.h) it is
// the model of PaddlePaddle's benchmark.
#ifndef MODELS_TAGSPACE_TAGSPACE_H_
#define MODELS_TAGSPACE_TAGSPACE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "models/model.h"
#include "models/tagspace/config.h"
#include "models/text/subwords.h"
#include "ps/table/spec.h"

namespace rowhouse {

// Word and tag ids in examples must be below the config's counts. Score::correct counts the
// examples whose own tag beats every negative that was drawn.
class TagSpace : public Model {
 public:
  // The order of Tables(). E is emb_dim and H is hid_dim.
  enum Table : uint8_t {
    kTextEmb,  // sparse [words, E]
    kTagEmb,   // sparse [tags, E]
    kConvW,    // [H, window x E]: a filter to a row
    kConvB,    // [1, H]
    kFcW,      // [E, H]
    kFcB,      // [1, E]
    kTableCount,
    // The bag has the first two; with subwords this, sparse [subword_rows, E]; and with n-grams a
    // last one, sparse [any key, E]. With axes, kTagEmb is the tags' bias instead: sparse [1, E].
    kSubwordEmb = kConvW,
  };

  // What training takes from the data, besides its rows.
  struct FromData {
    // Needed if the config has subword rows.
    std::shared_ptr<const SubwordIndex> subwords;
    // What a row counts for, by tag. If there are none, each counts for 1.
    std::vector<float> tag_weights;
  };

  // Throws what config.Validate() throws.
  TagSpace(const TagSpaceConfig& config, const Optimizer& optimizer, uint64_t seed,
           FromData data = {});

  static size_t NgramTableOf(const TagSpaceConfig& config) {
    return kSubwordEmb + (config.subword_rows > 0 ? 1 : 0);
  }

  const TagSpaceConfig& config() const { return config_; }

  const std::vector<TableSpec>& Tables() const override { return tables_; }
  std::unique_ptr<Computation> NewComputation() const override;

 private:
  TagSpaceConfig config_;
  FromData data_;
  std::vector<TableSpec> tables_;
};

}  // namespace rowhouse

#endif  // MODELS_TAGSPACE_TAGSPACE_H_
