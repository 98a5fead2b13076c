#include "worker/federated/privacy/protocol.h"

#include <sodium.h>

#include <algorithm>

#include "ps/base/bytes.h"
#include "ps/base/fail.h"
#include "ps/base/hash.h"

namespace rowhouse {
namespace {

constexpr uint32_t kProtocolVersion = 1;
constexpr std::array<uint8_t, crypto_secretbox_NONCEBYTES> kNonce{};
static_assert(kLockBytes == crypto_secretbox_MACBYTES);

struct Envelope {
  uint32_t version;
  uint32_t kind;
  uint64_t round;
  uint64_t checksum;

  bool operator==(const Envelope&) const = default;
};

}  // namespace

std::string Enclose(PayloadKind kind, uint64_t round, std::string_view body) {
  const std::array envelope = {
      Envelope{kProtocolVersion, static_cast<uint32_t>(kind), round, HashBytes(body)}};
  return std::string(AsBytes(envelope)).append(body);
}

std::optional<std::string_view> BodyOf(std::string_view payload, PayloadKind kind, uint64_t round) {
  if (payload.size() < sizeof(Envelope)) return std::nullopt;
  const std::string_view body = payload.substr(sizeof(Envelope));
  const Envelope expected{kProtocolVersion, static_cast<uint32_t>(kind), round, HashBytes(body)};
  if (FromBytes<Envelope>(payload.data()) != expected) return std::nullopt;
  return body;
}

std::string Lock(const Secret& key, std::string_view bytes) {
  std::string locked(bytes.size() + kLockBytes, 0);
  crypto_secretbox_easy(reinterpret_cast<uint8_t*>(locked.data()),
                        reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), kNonce.data(),
                        key.data());
  return locked;
}

std::optional<std::string> Unlock(const Secret& key, std::string_view locked) {
  std::string bytes(locked.size() - std::min(locked.size(), kLockBytes), 0);
  if (crypto_secretbox_open_easy(reinterpret_cast<uint8_t*>(bytes.data()),
                                 reinterpret_cast<const uint8_t*>(locked.data()), locked.size(),
                                 kNonce.data(), key.data()) != 0) {
    return std::nullopt;
  }
  return bytes;
}

bool AreNeighbours(size_t a, size_t b, size_t count, size_t threshold) {
  const size_t each_side = (std::max(threshold, count - threshold + 1) + 1) / 2;
  const size_t apart = std::max(a, b) - std::min(a, b);
  return a != b && std::min(apart, count - apart) <= each_side;
}

void CheckThreshold(uint32_t threshold) {
  if (threshold >= 2) return;
  Fail<InputError>(
      "a secure sum with a threshold of {} could be one trainer's values; give 2 or more",
      threshold);
}

}  // namespace rowhouse
