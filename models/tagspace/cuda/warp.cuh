// Reductions over a warp. All 32 lanes must call them, and all get the result.
#ifndef MODELS_TAGSPACE_CUDA_WARP_CUH_
#define MODELS_TAGSPACE_CUDA_WARP_CUH_

#include "models/tagspace/cuda/kernel_args.h"

namespace rowhouse::cuda {

inline constexpr uint32_t kAllLanes = 0xffffffff;

__device__ inline uint32_t LaneIndex() { return threadIdx.x % kWarpSize; }
__device__ inline uint32_t WarpIndex() { return threadIdx.x / kWarpSize; }

template <typename Value, typename Combine>
__device__ Value WarpReduce(Value value, Combine combine) {
#pragma unroll
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(kAllLanes, value, distance));
  }
  return value;
}

__device__ inline float WarpSum(float value) {
  return WarpReduce(value, [](float a, float b) { return a + b; });
}

__device__ inline float WarpMax(float value) {
  return WarpReduce(value, [](float a, float b) { return fmaxf(a, b); });
}

__device__ inline uint32_t WarpMin(uint32_t value) {
  return WarpReduce(value, [](uint32_t a, uint32_t b) { return min(a, b); });
}

__device__ inline float WarpDot(const float* a, const float* b, uint32_t size) {
  float sum = 0;
#pragma unroll 8
  for (uint32_t i = LaneIndex(); i < size; i += kWarpSize) sum = fmaf(a[i], b[i], sum);
  return WarpSum(sum);
}

}  // namespace rowhouse::cuda

#endif  // MODELS_TAGSPACE_CUDA_WARP_CUH_
