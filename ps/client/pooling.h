// Between the rows of bags and the rows of their distinct keys.
#ifndef PS_CLIENT_POOLING_H_
#define PS_CLIENT_POOLING_H_

#include <cstdint>
#include <span>

#include "ps/client/lookups.h"
#include "ps/table/spec.h"

namespace rowhouse {

// These throw InputError. The second is for bags that have so many floats of values or gradients.
void CheckOffsets(const TableSpec& table, std::span<const uint64_t> offsets, size_t keys);
void CheckBags(const TableSpec& table, const Bags& bags, size_t floats);

// In both, key i of the bags has row indices[i] of the distinct rows.

// Sets each bag's row of `pooled`.
void PoolRows(const Bags& bags, const uint32_t* indices, size_t width, const float* rows,
              float* pooled);
// Adds each bag's row of `gradients` to the sums of its keys.
void SumGradients(const Bags& bags, const uint32_t* indices, size_t width, const float* gradients,
                  float* sums);

}  // namespace rowhouse

#endif  // PS_CLIENT_POOLING_H_
