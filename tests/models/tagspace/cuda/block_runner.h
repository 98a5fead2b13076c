// Runs one block of a CUDA kernel on the CPU. Each of its threads is a coroutine with a stack of
// its own, which runs until it meets a barrier.
#ifndef TESTS_MODELS_TAGSPACE_CUDA_BLOCK_RUNNER_H_
#define TESTS_MODELS_TAGSPACE_CUDA_BLOCK_RUNNER_H_

#include <array>
#include <cstdint>
#include <functional>

namespace rowhouse::emulator {

inline constexpr uint32_t kLanes = 32;

// A warp runs as far as it can before the next one starts, so a missing barrier shows, in one of
// the two orders at least. Aborts if threads wait for a barrier that others never reach.
void RunBlock(uint32_t threads, bool backwards, const std::function<void()>& kernel);

// The rest is for the kernel to call.
uint32_t ThreadIndex();
// Waits for all threads of the block that have not returned.
void SyncBlock();
// Waits for all lanes of the warp, and returns the value that each of them gave.
const std::array<uint32_t, kLanes>& ExchangeInWarp(uint32_t value);

}  // namespace rowhouse::emulator

#endif  // TESTS_MODELS_TAGSPACE_CUDA_BLOCK_RUNNER_H_
