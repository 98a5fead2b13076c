#ifndef MODELS_TAGSPACE_CONV_SHAPE_H_
#define MODELS_TAGSPACE_CONV_SHAPE_H_

#include <cstddef>

namespace rowhouse {

// A convolution over a text, with one position for each word. The text is padded with zero vectors
// on both sides, and the window of position p starts at place p of the padded text.
struct ConvShape {
  size_t emb_dim = 0;
  size_t window = 0;
  size_t filters = 0;

  // The weights of one filter: column = place in the window x emb_dim + component.
  size_t filter_size() const { return window * emb_dim; }

  // An even window looks one word further back than forward.
  size_t left_padding() const { return window / 2; }
};

}  // namespace rowhouse

#endif  // MODELS_TAGSPACE_CONV_SHAPE_H_
