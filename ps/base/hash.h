// Hashes. Files depend on their values (checksums, partitions, hashed keys), so they never change.
#ifndef PS_BASE_HASH_H_
#define PS_BASE_HASH_H_

#include <cstdint>
#include <memory>
#include <string_view>

struct XXH3_state_s;

namespace rowhouse {

// The finaliser of SplitMix64: a bijection in which every input bit moves every output bit.
constexpr uint64_t Mix(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

// Its inverse.
constexpr uint64_t Unmix(uint64_t x) {
  x = (x ^ (x >> 31) ^ (x >> 62)) * 0x319642B2D24D8EC3;
  x = (x ^ (x >> 27) ^ (x >> 54)) * 0x96DE1B173F119089;
  return x ^ (x >> 30) ^ (x >> 60);
}
static_assert(Unmix(Mix(UINT64_MAX)) == UINT64_MAX);

// 2^64 divided by the golden ratio.
inline constexpr uint64_t kGoldenGamma = 0x9E3779B97F4A7C15;

// A hash of an ordered pair.
constexpr uint64_t Mix(uint64_t first, uint64_t second) {
  return Mix(Mix(first + kGoldenGamma) ^ second);
}

// Maps a uniform 64-bit value to [0, bound) without a division.
constexpr uint64_t Scale(uint64_t hash, uint64_t bound) {
  return static_cast<uint64_t>((static_cast<__uint128_t>(hash) * bound) >> 64);
}

// XXH3, 64 bits, seed 0.
uint64_t HashBytes(std::string_view bytes);

// The key of a field's value, such as that of the user "7".
inline uint64_t FeatureKey(uint64_t field_hash, std::string_view value) {
  return Mix(field_hash, HashBytes(value));
}

// HashBytes of bytes that arrive in pieces.
class Hasher {
 public:
  Hasher();

  void Add(std::string_view bytes);
  uint64_t Value() const;

 private:
  struct Free {
    void operator()(XXH3_state_s* state) const;
  };
  std::unique_ptr<XXH3_state_s, Free> state_;
};

}  // namespace rowhouse

#endif  // PS_BASE_HASH_H_
