#ifndef MODELS_TAGSPACE_CONFIG_H_
#define MODELS_TAGSPACE_CONFIG_H_

#include <cstdint>

namespace rowhouse {

enum class Encoder : uint8_t {
  kConv,  // the benchmark's convolution
  kBag,   // the mean of the embeddings of a text's words and n-grams
};

// The first three rank tags by their learnt embeddings. The others fix each tag on an axis of its
// own.
enum class Loss : uint8_t { kHardest, kWarp, kSoftmax, kSquaredHinge, kLogistic, kMultinomial };

// The sizes of a TagSpace network and the settings of its loss. The defaults are the benchmark's.
struct TagSpaceConfig {
  static constexpr uint32_t kMostEmbDim = 1024;
  static constexpr uint32_t kMostHidDim = 65536;
  static constexpr uint32_t kMostWinSize = 64;
  static constexpr uint32_t kMostNgrams = 5;
  // Of win_size x emb_dim x hid_dim.
  static constexpr uint64_t kMostConvWeights = uint64_t{1} << 26;

  uint32_t words = 0;
  uint32_t tags = 0;
  uint32_t emb_dim = 10;
  uint32_t hid_dim = 1000;
  uint32_t win_size = 5;
  uint32_t neg_size = 3;
  float margin = 0.1F;
  float word_dropout = 0;
  Encoder encoder = Encoder::kConv;
  Loss loss = Loss::kHardest;
  // For the bag: the most words in a run that gets an embedding of its own.
  uint32_t ngrams = 1;
  // For the bag: whether rare words weigh more, and the rows of its SubwordIndex, if it has one.
  bool idf = false;
  uint32_t subword_rows = 0;

  // Whether the loss fixes each tag on an axis. If so, emb_dim is the number of tags.
  bool has_axes() const { return loss >= Loss::kSquaredHinge; }
  bool has_ngrams() const { return encoder == Encoder::kBag && ngrams > 1; }
  // Whether a text is weighed as in bag_features.h. Otherwise a bag is a plain sum.
  bool is_weighted() const { return has_axes() || idf || subword_rows > 0; }

  // Throws an InputError that names the flag at fault and its limits.
  void Validate() const;
};

}  // namespace rowhouse

#endif  // MODELS_TAGSPACE_CONFIG_H_
