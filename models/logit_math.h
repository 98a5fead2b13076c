// Steps on one text's scores for all tags, with the instruction set chosen at run time.

#ifndef MODELS_LOGIT_MATH_H_
#define MODELS_LOGIT_MATH_H_

#include <span>

namespace rowhouse {

// The largest of one or more values.
float Largest(std::span<const float> values);

// Each value becomes 1 / (1 + exp(-(scale x value + offset))).
void Sigmoids(float scale, float offset, std::span<float> values);

// The values become the softmax of scale x value. The scale must be above 0.
void ScaledSoftmax(float scale, std::span<float> values);

void ZeroNegatives(std::span<float> values);

}  // namespace rowhouse

#endif  // MODELS_LOGIT_MATH_H_
