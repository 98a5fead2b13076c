#ifndef MODELS_NN_SOFTMAX_H_
#define MODELS_NN_SOFTMAX_H_

#include <span>

namespace rowhouse {

// Turns logits into probabilities. Returns the logarithm of the sum of their exponentials, which
// less a class's logit is that class's cross-entropy. Logits that overflowed give NaN.
double Softmax(std::span<float> values);

}  // namespace rowhouse

#endif  // MODELS_NN_SOFTMAX_H_
