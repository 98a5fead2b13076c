// Whole-array arithmetic, with the instruction set chosen at run time.
#ifndef PS_TABLE_VECTOR_MATH_H_
#define PS_TABLE_VECTOR_MATH_H_

#include <cstddef>
#include <cstdint>
#include <span>

namespace rowhouse {

bool AllFinite(std::span<const float> values);

// sums[i] += factor * values[i].
void Accumulate(float factor, std::span<const float> values, float* sums);

// The same for rows of `width` floats, row r of `values` going to row places[r] of `sums`.
void AccumulateRows(float factor, const float* values, size_t width,
                    std::span<const uint32_t> places, float* sums);

}  // namespace rowhouse

#endif  // PS_TABLE_VECTOR_MATH_H_
