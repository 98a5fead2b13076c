// Kernels that treat each value by itself.
#ifndef MODELS_NN_ELEMENTWISE_H_
#define MODELS_NN_ELEMENTWISE_H_

#include <cstddef>
#include <cstdint>

namespace rowhouse {

// out[i] = pixels[i] / 255.
void ScalePixels(const uint8_t* pixels, size_t size, float* out);

// Makes negative values zero. NaN stays, so that divergence is seen.
void Rectify(size_t size, float* values);

// values[i] += others[i], and then as Rectify.
void AddAndRectify(const float* others, size_t size, float* values);

// Makes the gradient zero where Rectify's result is zero.
void RectifyBackward(const float* results, size_t size, float* gradient);

// The sum of the squares, which may be too large for a float.
double SquaredLength(const float* values, size_t size);

}  // namespace rowhouse

#endif  // MODELS_NN_ELEMENTWISE_H_
