// What Masker and Unmasker agree on. A trainer's place is its position in the round's roster.
//
//   payload     from       body
//   advert      trainer    its Member
//   roster      scheduler  the threshold, then each Member by ascending id
//   shares      trainer    the Commitment to its own mask; the seed that it has with each place,
//                          locked with its recovery key; a Parcel for each place
//   delivery    scheduler  a Parcel from each trainer that shared, by ascending place
//   survivors   scheduler  their places, ascending
//   reveal      trainer    a share for each trainer that shared: of a survivor's own mask, or of a
//                          dropout's recovery key
#ifndef WORKER_FEDERATED_PRIVACY_PROTOCOL_H_
#define WORKER_FEDERATED_PRIVACY_PROTOCOL_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "worker/federated/privacy/secrets.h"

namespace rowhouse {

enum class PayloadKind : uint8_t { kAdvert, kRoster, kShares, kDelivery, kSurvivors, kReveal };

// `round` is 0 until there is a roster, and then the hash of that payload.
std::string Enclose(PayloadKind kind, uint64_t round, std::string_view body);

// The body, unless the payload is damaged or of another version, kind or round.
std::optional<std::string_view> BodyOf(std::string_view payload, PayloadKind kind, uint64_t round);

// Authenticated encryption, for a key that locks nothing else.
inline constexpr size_t kLockBytes = 16;
std::string Lock(const Secret& key, std::string_view bytes);
std::optional<std::string> Unlock(const Secret& key, std::string_view locked);

struct Member {
  uint32_t id;
  std::array<uint8_t, 32> public_key;
};

// One trainer's shares for another, locked: of its own mask, then of its recovery key. The one that
// a trainer addresses to itself is blank.
struct Parcel {
  uint32_t from_place;
  std::array<char, 2 * sizeof(Secret) + kLockBytes> locked;
};

// Lets the scheduler tell whether it has recovered the right secret.
inline Secret Commitment(const Secret& own_mask) { return Derive(own_mask, 0); }
inline Secret SeedOf(const Secret& own_mask) { return Derive(own_mask, 1); }

// Whether two of the `count` trainers that shared, numbered in order, mask for each other. They
// stand in a ring, and each masks with its k nearest, which stays connected when any k - 1 leave. k
// exceeds the dropouts that the threshold allows, and is no less than the threshold, so that the
// ring also bears 2 x threshold - count - 1 colluders: a higher threshold protects more.
bool AreNeighbours(size_t a, size_t b, size_t count, size_t threshold);

// Throws InputError for a threshold that would protect nobody.
void CheckThreshold(uint32_t threshold);

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_PRIVACY_PROTOCOL_H_
