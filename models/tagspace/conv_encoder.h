// A text to a vector: convolution, bias, tanh, maximum over the positions, linear layer. Bias and
// tanh keep order, so they are applied after the maximum, once for each filter.
#ifndef MODELS_TAGSPACE_CONV_ENCODER_H_
#define MODELS_TAGSPACE_CONV_ENCODER_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "models/tagspace/config.h"
#include "models/tagspace/conv_backward.h"
#include "models/tagspace/conv_max.h"
#include "models/tagspace/conv_shape.h"
#include "models/tagspace/row_gradients.h"
#include "models/text/id_lists.h"
#include "ps/base/floats.h"

namespace rowhouse {

// Holds scratch memory only. For one thread at a time.
class ConvEncoder {
 public:
  // Enough to spread the cost of a call, and few enough for their results to stay in the cache.
  static constexpr size_t kMostTexts = 32;

  // Laid out as TagSpace's tables are.
  struct Weights {
    std::span<const float* const> words;
    const float* conv_w;
    const float* conv_b;
    const float* fc_w;
    const float* fc_b;
  };

  // An empty array counts as zero, and stays empty until it gets a gradient.
  struct Gradients {
    RowGradients& words;
    Floats& conv_w;
    Floats& conv_b;
    Floats& fc_w;
    Floats& fc_b;
  };

  explicit ConvEncoder(const TagSpaceConfig& config);

  // Encodes up to kMostTexts texts, each one or more indices into weights.words. Texts and weights
  // must stay as they are until Backward has returned.
  void Forward(const Weights& weights, std::span<const Ids> texts);

  // The emb_dim components of a text of the last Forward.
  const float* vector(size_t text) const { return &vectors_[text * shape_.emb_dim]; }

  // Adds to the gradients. `vector_gradients` has a row for each text of the last Forward, and only
  // those of the `active` texts are read.
  void Backward(std::span<const uint32_t> active, const float* vector_gradients,
                const Gradients& gradients);

 private:
  // What the convolution's backward pass reads of one text.
  struct Unwound {
    std::vector<uint32_t> slots;  // the word at each place, or kPadding
    std::vector<int32_t> winners;
    Floats padded;
    Floats maxima_gradient;
  };
  static constexpr uint32_t kPadding = UINT32_MAX;
  // As many as stay in the L1 cache together.
  static constexpr size_t kMostUnwound = 8;

  const float* hidden(size_t text) const { return &hidden_[text * shape_.filters]; }

  void BackwardToMaxima(size_t text, const float* vector_gradient, const Gradients& gradients,
                        Floats& maxima_gradient) const;
  ConvTrace Unwind(size_t text, Unwound& unwound) const;
  void BackwardToWords(const ConvTrace& trace, Ids slots, RowGradients& words);

  ConvShape shape_;
  ConvMax conv_max_;
  Weights weights_{};
  std::span<const Ids> texts_;
  Floats hidden_;
  Floats vectors_;
  std::array<Unwound, kMostUnwound> unwound_;
  Floats scratch_;
  Floats padded_gradient_;
};

}  // namespace rowhouse

#endif  // MODELS_TAGSPACE_CONV_ENCODER_H_
