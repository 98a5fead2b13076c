// Steps whose members are known only afterwards. Participants leave their pushes with the shards
// and go; then the scheduler tells every shard the same survivors.
#ifndef PS_WIRE_STAGING_H_
#define PS_WIRE_STAGING_H_

#include <cstdint>
#include <vector>

namespace rowhouse {

enum class Staging : uint8_t {
  kNone,
  kPlain,   // for a weighted mean
  kMasked,  // of dense tables: each value's bits are an integer, for a sum modulo 2^32
};

// Above every id that a job's trainers or its scheduler can have.
constexpr uint64_t ParticipantId(uint32_t trainer) { return (uint64_t{1} << 32) + trainer; }

struct RoundCommit {
  // Clients, in the order of the sum, and a weight for each.
  std::vector<uint64_t> contributors{};
  std::vector<float> weights{};
  // For masked staged updates, what 1 in their sum stands for.
  double unit = 0;
  // Participants are served only with this, until the next commit. None has 0.
  uint64_t round_token = 0;
};

}  // namespace rowhouse

#endif  // PS_WIRE_STAGING_H_
