#include "worker/federated/privacy/secrets.h"

#include <sodium.h>

#include <algorithm>

#include "ps/base/fail.h"

namespace rowhouse {

void StartSodium() {
  static const bool started = sodium_init() >= 0;
  if (!started) Fail("libsodium cannot start, so there is no source of secrets");
}

Secret NewSecret() {
  StartSodium();
  Secret secret;
  randombytes_buf(secret.data(), secret.size());
  return secret;
}

Secret Derive(const Secret& parent, uint64_t first, uint64_t second) {
  const std::array<uint64_t, 2> name = {first, second};
  Secret child;
  crypto_generichash(child.data(), child.size(), reinterpret_cast<const uint8_t*>(name.data()),
                     sizeof name, parent.data(), parent.size());
  return child;
}

void ReadStream(const Secret& key, uint64_t first, std::span<uint32_t> words) {
  constexpr uint64_t kBlockWords = 16;
  // A key has one stream, so it needs no other nonce.
  constexpr std::array<uint8_t, crypto_stream_salsa20_NONCEBYTES> kNonce{};
  std::ranges::fill(words, 0);
  auto* bytes = reinterpret_cast<uint8_t*>(words.data());
  crypto_stream_salsa20_xor_ic(bytes, bytes, words.size_bytes(), kNonce.data(), first / kBlockWords,
                               key.data());
}

}  // namespace rowhouse
