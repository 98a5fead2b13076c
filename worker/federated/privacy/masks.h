// The words of a secure sum: fixed-point values, and the streams that hide them.
#ifndef WORKER_FEDERATED_PRIVACY_MASKS_H_
#define WORKER_FEDERATED_PRIVACY_MASKS_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "worker/federated/privacy/secrets.h"

namespace rowhouse {

// A sum of words, read as a signed number and divided by this, is the weighted sum of the values.
inline constexpr float kQuantizeScale = 1 << 24;
inline constexpr float kLargestQuantized = 64;

// words[i] = round(values[i] x factor x kQuantizeScale), in two's complement. A value is first
// clamped to +-kLargestQuantized, and NaN becomes 0; returns how many were so changed. While the
// factors of a cohort sum to 1 at most, no sum overflows.
size_t Quantize(std::span<const float> values, float factor, uint32_t* words);

struct MaskStream {
  Secret seed;
  bool subtracted;
};

// Adds or subtracts each seed's stream, modulo 2^32.
void ApplyMasks(std::span<const MaskStream> masks, std::span<uint32_t> words);

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_PRIVACY_MASKS_H_
