// Whole-array arithmetic, with the instruction set chosen at run time.
#ifndef PS_TABLE_VECTOR_MATH_H_
#define PS_TABLE_VECTOR_MATH_H_

#include <cfloat>
#include <cstddef>
#include <cstdint>
#include <span>

#include "ps/table/spec.h"

namespace rowhouse {

// Whether no value is NaN, or larger than that in magnitude.
bool AllWithin(std::span<const float> values, float largest);
inline bool AllFinite(std::span<const float> values) { return AllWithin(values, FLT_MAX); }

// sums[i] += factor * values[i].
void Accumulate(float factor, std::span<const float> values, float* sums);

// The same for rows of `width` floats, row r of `values` going to row indices[r] of `sums`.
void AccumulateRows(float factor, const float* values, size_t width,
                    std::span<const uint32_t> indices, float* sums);

// Copies scattered rows, kept in that precision, to consecutive floats. Null rows are passed over.
void GatherRows(Precision precision, std::span<const float* const> rows, size_t width,
                float* values);

// Between floats and a 16-bit precision, to the nearest.
void Narrow(Precision precision, std::span<const float> values, uint16_t* halves);
void Widen(Precision precision, std::span<const uint16_t> halves, float* values);

// Rounds in place to what that precision can hold.
void RoundTo(Precision precision, std::span<float> values);

}  // namespace rowhouse

#endif  // PS_TABLE_VECTOR_MATH_H_
