#include "tests/models/tagspace/cuda/block_runner.h"

#include <ucontext.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <vector>

namespace rowhouse::emulator {
namespace {

constexpr size_t kStackBytes = 64 << 10;

enum class State : uint8_t { kReady, kAtWarpBarrier, kAtBlockBarrier, kReturned };

struct Thread {
  ucontext_t context{};
  std::unique_ptr<char[]> stack = std::make_unique_for_overwrite<char[]>(kStackBytes);
  State state = State::kReady;
  uint32_t offered = 0;
};

struct Block {
  std::vector<Thread> threads;
  const std::function<void()>* kernel = nullptr;
  ucontext_t scheduler{};
  uint32_t running = 0;
  // Of the warp that is running.
  std::array<uint32_t, kLanes> exchanged{};
};

// The driver runs one block at a time.
Block block;

void Suspend(State state) {
  Thread& thread = block.threads[block.running];
  thread.state = state;
  swapcontext(&thread.context, &block.scheduler);
}

void ThreadMain() {
  (*block.kernel)();
  Suspend(State::kReturned);
}

void Reset(Thread& thread) {
  getcontext(&thread.context);
  thread.context.uc_stack = {.ss_sp = thread.stack.get(), .ss_flags = 0, .ss_size = kStackBytes};
  makecontext(&thread.context, ThreadMain, 0);
  thread.state = State::kReady;
}

void Resume(uint32_t index) {
  block.running = index;
  swapcontext(&block.scheduler, &block.threads[index].context);
}

// Until each lane has returned or waits for the block. Returns whether any waits.
bool RunWarp(uint32_t first, bool backwards) {
  for (;;) {
    uint32_t exchanging = 0;
    bool waits = false;
    for (uint32_t i = 0; i < kLanes; ++i) {
      const uint32_t index = first + (backwards ? kLanes - 1 - i : i);
      const State& state = block.threads[index].state;
      if (state != State::kReturned) Resume(index);
      exchanging += state == State::kAtWarpBarrier ? 1 : 0;
      waits = waits || state == State::kAtBlockBarrier;
    }
    if (exchanging == 0) return waits;
    if (exchanging < kLanes) {
      std::fprintf(stderr, "only %u lanes of a warp reached its barrier\n", exchanging);
      std::abort();
    }
    for (uint32_t i = 0; i < kLanes; ++i) block.exchanged[i] = block.threads[first + i].offered;
  }
}

}  // namespace

void RunBlock(uint32_t threads, bool backwards, const std::function<void()>& kernel) {
  if (block.threads.size() < threads) block.threads.resize(threads);
  block.kernel = &kernel;
  for (uint32_t i = 0; i < threads; ++i) Reset(block.threads[i]);
  for (bool waits = true; waits;) {
    waits = false;
    for (uint32_t first = 0; first < threads; first += kLanes) {
      waits = RunWarp(backwards ? threads - kLanes - first : first, backwards) || waits;
    }
  }
}

uint32_t ThreadIndex() { return block.running; }

void SyncBlock() { Suspend(State::kAtBlockBarrier); }

const std::array<uint32_t, kLanes>& ExchangeInWarp(uint32_t value) {
  block.threads[block.running].offered = value;
  Suspend(State::kAtWarpBarrier);
  return block.exchanged;
}

}  // namespace rowhouse::emulator
