// Random changes to an image that keep its class.
#ifndef WORKER_DATA_AUGMENT_H_
#define WORKER_DATA_AUGMENT_H_

#include <cstdint>
#include <span>

#include "models/nn/input.h"

namespace rowhouse {

// Whether the examples are images of pixels, 5 x 5 at least. That includes MNIST's, though only
// CIFAR's are augmented by default.
bool CanAugment(const InputShape& shape);

// Pads the image with 4 black pixels on each side, crops it to its old size at a random place, and
// mirrors it with a chance of one half. Depends on nothing but its arguments.
void Augment(const InputShape& shape, uint64_t seed, std::span<uint8_t> image);

}  // namespace rowhouse

#endif  // WORKER_DATA_AUGMENT_H_
