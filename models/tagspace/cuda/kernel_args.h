// What the host and the kernels agree on. nvcc reads it too, so it keeps to C++17.
#ifndef MODELS_TAGSPACE_CUDA_KERNEL_ARGS_H_
#define MODELS_TAGSPACE_CUDA_KERNEL_ARGS_H_

#include <cstdint>

#include "models/tagspace/config.h"

namespace rowhouse::cuda {

inline constexpr uint32_t kWarpSize = 32;

// Threads in a block of each kernel.
inline constexpr uint32_t kLayOutThreads = 256;
inline constexpr uint32_t kConvThreads = 128;
inline constexpr uint32_t kLossThreads = 512;
inline constexpr uint32_t kWordThreads = 128;
inline constexpr uint32_t kFilterThreads = 512;

// A thread takes the window's taps in segments of this many.
inline constexpr uint32_t kSegmentTaps = 8;

// The texts of a slice lie end to end, each padded for its windows; a "place" is an index into that
// sequence. ConvMax loads four places at once, and reads a little past the last text.
inline constexpr uint32_t kPlaceAlignment = 4;
inline constexpr uint32_t kSparePlaces = 16;
inline constexpr uint32_t kPadding = UINT32_MAX;

struct Text {
  uint32_t first_place;  // of its left padding
  uint32_t words;
  // The tags that its loss looks at: its own with the positive first, and then the negatives.
  uint32_t first_candidate;
  uint32_t own_tags;
  uint32_t candidates;
};

struct TextScore {
  float loss;
  uint32_t correct;
  uint32_t has_gradient;
};

// The one argument of every kernel. All pointers are to the GPU's memory.
struct KernelArgs {
  uint32_t emb_dim;
  uint32_t window;
  uint32_t filters;
  uint32_t padded_filters;  // a multiple of kConvThreads
  uint32_t text_count;
  uint32_t place_count;
  uint32_t tag_count;
  Loss loss;
  float margin;
  float softmax_scale;
  float example_weight;  // 1 / the size of the whole batch

  // Parameters, laid out as TagSpace's tables are. The embeddings have a row for each slot.
  const float* text_emb;
  const float* tag_emb;
  const float* conv_w;
  const float* conv_b;
  const float* fc_w;
  const float* fc_b;

  // The slice.
  const Text* texts;
  const uint32_t* word_slots;  // [place], or kPadding
  const uint32_t* tag_slots;   // [candidate]

  // From one kernel to the next.
  float* inputs;            // [component][place]
  float* columns;           // conv_w transposed: [column][padded filter]
  float* hidden;            // [text][filter]
  uint32_t* winners;        // [text][filter]: the position of the maximum
  float* maxima_gradients;  // [text][filter]
  float* vector_gradients;  // [text][component]
  float* cosines;           // [candidate]
  float* inverse_lengths;   // [candidate]

  // Results. Of a text without a gradient, only the score is set.
  TextScore* scores;
  float* slopes;          // [candidate]: the derivative of the text's loss by the cosine
  float* tag_gradients;   // [candidate][component], where the slope is not 0
  float* word_gradients;  // [place][component], except at padding
  float* conv_w_gradient;
  float* conv_b_gradient;
  float* fc_w_gradient;
  float* fc_b_gradient;
};

}  // namespace rowhouse::cuda

#endif  // MODELS_TAGSPACE_CUDA_KERNEL_ARGS_H_
