// What a strategy does to a whole table in the trainer, with the instruction set chosen at run
// time.
#ifndef WORKER_STRATEGY_STEP_MATH_H_
#define WORKER_STRATEGY_STEP_MATH_H_

#include <cstdint>
#include <span>
#include <vector>

namespace rowhouse {

// velocity = momentum x velocity + gradient + weight_decay x weights. Then, unless it is empty,
// error += velocity.
void Accelerate(float momentum, float weight_decay, std::span<const float> gradient,
                const float* weights, float* velocity, std::span<float> error);

// own = keep x own + take x other.
void Blend(float keep, float take, std::span<const float> other, float* own);

// Appends the indices of the values that are no nearer to zero than `bound`.
void FindLarge(std::span<const float> values, float bound, std::vector<uint32_t>& indices);

}  // namespace rowhouse

#endif  // WORKER_STRATEGY_STEP_MATH_H_
