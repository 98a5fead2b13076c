// Randomness that nobody else can repeat. All of it is libsodium's, and none comes from a seed.
#ifndef WORKER_FEDERATED_PRIVACY_SECRETS_H_
#define WORKER_FEDERATED_PRIVACY_SECRETS_H_

#include <array>
#include <cstdint>
#include <span>

namespace rowhouse {

using Secret = std::array<uint8_t, 32>;

// Call it before any function of libsodium. Throws Error if the library cannot start.
void StartSodium();

Secret NewSecret();

// One of many independent secrets made from one, by keyed BLAKE2b.
Secret Derive(const Secret& parent, uint64_t first, uint64_t second = 0);

// Writes the words of the key's Salsa20 stream from number `first` on, a multiple of 16. Salsa20 is
// the quickest stream of libsodium 1.0.18.
void ReadStream(const Secret& key, uint64_t first, std::span<uint32_t> words);

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_PRIVACY_SECRETS_H_
