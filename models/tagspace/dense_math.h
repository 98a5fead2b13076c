// The small steps of encoders and losses, with the instruction set chosen at run time. No result
// depends on where an array lies in memory. Matrices are stored row after row.
#ifndef MODELS_TAGSPACE_DENSE_MATH_H_
#define MODELS_TAGSPACE_DENSE_MATH_H_

#include <cstddef>

namespace rowhouse {

// The sum of a[i] * b[i].
float Dot(const float* a, const float* b, size_t size);

// 1 / |vector|, or 0 for a vector too short to have a direction: its cosines are 0, and it passes
// no gradient. NaN if the length is not finite.
float InverseLength(const float* vector, size_t size);

// out[i] = tanh(a[i] + b[i]).
void TanhOfSum(const float* a, const float* b, size_t size, float* out);

// Turns the gradient for the results of tanh into that for its arguments.
void TanhBackward(const float* results, size_t size, float* gradient);

// out = matrix x vector.
void MultiplyMatrix(const float* matrix, size_t rows, size_t columns, const float* vector,
                    float* out);

// out = the sum of factors[i] times row i of the matrix.
void CombineRows(const float* matrix, size_t rows, size_t columns, const float* factors,
                 float* out);

}  // namespace rowhouse

#endif  // MODELS_TAGSPACE_DENSE_MATH_H_
