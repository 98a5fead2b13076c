#include "tests/models/tagspace/cuda/cpu_kernels.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "tests/models/tagspace/cuda/block_runner.h"

// The part of CUDA's language that the kernels use.
// NOLINTBEGIN(readability-identifier-naming)
#define __global__
#define __device__
#define __launch_bounds__(...)
#define __shared__ static __attribute__((section("block_shared")))
#define threadIdx (rowhouse::emulator::Dim3{rowhouse::emulator::ThreadIndex()})

// The linker defines these.
extern "C" char __start_block_shared[];
extern "C" char __stop_block_shared[];

namespace rowhouse::cuda {

emulator::Dim3 blockIdx;
emulator::Dim3 gridDim;

using std::max;
using std::min;

struct float4 {
  float x;
  float y;
  float z;
  float w;
};

// A GPU faults on a load that is not aligned to its size.
template <typename T>
T __ldg(const T* address) {
  if (reinterpret_cast<uintptr_t>(address) % sizeof(T) != 0) std::abort();
  return *address;
}

int __popc(uint32_t bits) { return std::popcount(bits); }
int __ffs(int bits) { return __builtin_ffs(bits); }
void __syncthreads() { emulator::SyncBlock(); }
void __syncwarp() { emulator::ExchangeInWarp(0); }

template <typename T>
T __shfl_sync(uint32_t /*all_lanes*/, T value, uint32_t lane) {
  return std::bit_cast<T>(emulator::ExchangeInWarp(std::bit_cast<uint32_t>(value)).at(lane));
}

template <typename T>
T __shfl_xor_sync(uint32_t all_lanes, T value, uint32_t distance) {
  return __shfl_sync(all_lanes, value, (threadIdx.x % emulator::kLanes) ^ distance);
}

uint32_t __ballot_sync(uint32_t /*all_lanes*/, bool vote) {
  const auto& votes = emulator::ExchangeInWarp(vote ? 1 : 0);
  uint32_t lanes = 0;
  for (uint32_t lane = 0; lane < emulator::kLanes; ++lane) lanes |= votes[lane] << lane;
  return lanes;
}

}  // namespace rowhouse::cuda
// NOLINTEND(readability-identifier-naming)

#include "models/tagspace/cuda/kernels.cu"

namespace rowhouse::emulator {

Kernel FindKernel(std::string_view name) {
  if (name == "LayOut") return cuda::LayOut;
  if (name == "ConvMax") return cuda::ConvMax;
  if (name == "TextLoss") return cuda::TextLoss;
  if (name == "WordGradients") return cuda::WordGradients;
  if (name == "DenseGradients") return cuda::DenseGradients;
  return nullptr;
}

void RunGrid(Kernel kernel, Dim3 grid, uint32_t threads, const cuda::KernelArgs& args) {
  static bool backwards = false;
  cuda::gridDim = grid;
  for (uint32_t i = 0; i < grid.x * grid.y * grid.z; ++i) {
    cuda::blockIdx = {i % grid.x, i / grid.x % grid.y, i / grid.x / grid.y};
    std::fill(__start_block_shared, __stop_block_shared, '\xff');
    backwards = !backwards;
    RunBlock(threads, backwards, [&] { kernel(args); });
  }
}

}  // namespace rowhouse::emulator
