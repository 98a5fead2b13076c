// A fuzz target for both ends of the protocol. A real session and a real shard hold a fixed
// conversation that has every kind of message. An input's first byte says how many messages pass
// unharmed; the rest of it comes in the place of the next.
#ifndef TESTS_PS_WIRE_FUZZ_TARGET_H_
#define TESTS_PS_WIRE_FUZZ_TARGET_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace rowhouse {

using FuzzInput = std::vector<uint8_t>;

// The inputs that put each message in its own place.
std::vector<FuzzInput> FuzzSeeds();

// Returns whether all the session's calls succeeded. Throws if either end does, or if the shard no
// longer admits a new client afterwards.
bool RunConversation(std::span<const uint8_t> input);

}  // namespace rowhouse

// For libFuzzer. Give it -keep_seed=1: the seeds all cover the same code, so it would drop them.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

#endif  // TESTS_PS_WIRE_FUZZ_TARGET_H_
