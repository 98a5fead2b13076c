// The arithmetic of DP-SGD, with the instruction set chosen at run time.
#ifndef WORKER_FEDERATED_PRIVACY_GRADIENT_MATH_H_
#define WORKER_FEDERATED_PRIVACY_GRADIENT_MATH_H_

#include <span>

namespace rowhouse {

// Not finite if a value is not, or if the squares overflow a float.
double SquaredLength(std::span<const float> values);

// values[i] = (values[i] + N(0, deviation^2)) x factor, with noise from a new secret at every call.
// No draw lies beyond 7.4 deviations.
void AddNoiseAndScale(float deviation, float factor, std::span<float> values);

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_PRIVACY_GRADIENT_MATH_H_
