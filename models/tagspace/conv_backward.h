// The backward pass of the convolution and maximum. Each filter's gradient reaches only the one
// window that won, so this costs a small part of the forward pass, whatever the text's length.
#ifndef MODELS_TAGSPACE_CONV_BACKWARD_H_
#define MODELS_TAGSPACE_CONV_BACKWARD_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "models/tagspace/conv_shape.h"
#include "ps/base/floats.h"

namespace rowhouse {

// One text on its way back.
struct ConvTrace {
  // The embeddings of the padded text, place after place.
  const float* padded = nullptr;
  size_t places = 0;
  // For each filter, the place where its winning window starts, and the gradient of its maximum.
  const int32_t* winners = nullptr;
  const float* maxima_gradient = nullptr;
};

// Adds the texts' gradient for the filters to `gradient`; an empty one counts as zero, and is never
// cleared or read. It is walked once a call, so give several texts at a time.
void AddFilterGradient(const ConvShape& shape, std::span<const ConvTrace> texts, Floats& gradient);

// Sets `gradient` to the gradient for text.padded.
void ComputeInputGradient(const ConvShape& shape, const float* filters, const ConvTrace& text,
                          Floats& scratch, Floats& gradient);

}  // namespace rowhouse

#endif  // MODELS_TAGSPACE_CONV_BACKWARD_H_
