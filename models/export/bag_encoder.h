#ifndef MODELS_EXPORT_BAG_ENCODER_H_
#define MODELS_EXPORT_BAG_ENCODER_H_

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "models/export/inference_model.h"
#include "models/model.h"
#include "models/tagspace/bag_features.h"

namespace rowhouse {

// Turns texts into vectors with a saved bag. For one thread at a time; the model must outlive it.
class BagEncoder {
 public:
  explicit BagEncoder(const InferenceModel& model) : model_(model), features_(model.config()) {}

  // Adds the text's vector to `sum`, which starts as zeros. Returns whether the model knows or
  // recognises any of its words; if not, `sum` means nothing.
  bool Encode(const Example& text, std::span<float> sum);

 private:
  void AddPlainly(Ids words, std::span<float> sum);
  void AddKnown(Ids words, std::span<float> sum);
  // Returns whether any is recognised.
  bool AddUnknown(std::string_view words, std::span<float> sum, float& squares);
  // Those of `keys_` that have rows, each by its weight.
  void AddNgrams(std::span<float> sum);

  const InferenceModel& model_;
  const SubwordIndex* subwords_ = nullptr;
  BagFeatures features_;
  std::vector<uint32_t> word_rows_;
  std::vector<float> word_weights_;
  std::vector<Key> keys_;
  std::vector<uint32_t> rows_;
  std::vector<float> weights_;
};

}  // namespace rowhouse

#endif  // MODELS_EXPORT_BAG_ENCODER_H_
