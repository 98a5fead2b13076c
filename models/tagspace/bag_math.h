// The steps of the bag encoder and its losses, with the instruction set chosen at run time.
#ifndef MODELS_TAGSPACE_BAG_MATH_H_
#define MODELS_TAGSPACE_BAG_MATH_H_

#include <cstdint>
#include <span>

#include "models/text/id_lists.h"

namespace rowhouse {

// Adds the rows that `slots` names to `sum`.
void AddRows(std::span<const float* const> rows, Ids slots, std::span<float> sum);

// Adds `vector` to each row of `matrix` that `places` names.
void AddToRows(std::span<const float> vector, Ids places, float* matrix);

// The same with a weight for each slot or place.
void AddWeightedRows(std::span<const float* const> rows, Ids slots, const float* weights,
                     std::span<float> sum);
void AddWeightedToRows(std::span<const float> vector, Ids places, const float* weights,
                       float* matrix);

void Multiply(float factor, std::span<float> values);

// The first place of the largest value. There must be one.
uint32_t ArgMax(std::span<const float> values);

}  // namespace rowhouse

#endif  // MODELS_TAGSPACE_BAG_MATH_H_
