#include <algorithm>
#include <utility>

#include "ps/base/bytes.h"
#include "ps/base/fail.h"
#include "ps/base/hash.h"
#include "worker/federated/privacy/protocol.h"
#include "worker/federated/privacy/secure_sum.h"
#include "worker/federated/privacy/shamir.h"

namespace rowhouse {
namespace {

// The body of that trainer's payload, if it sent a sound one of that size.
std::optional<std::string_view> BodyFrom(uint32_t id, const Payloads& payloads, PayloadKind kind,
                                         uint64_t round, size_t size) {
  const auto found = payloads.find(id);
  if (found == payloads.end()) return std::nullopt;
  const std::optional<std::string_view> body = BodyOf(found->second, kind, round);
  return body && body->size() == size ? body : std::nullopt;
}

}  // namespace

Unmasker::Unmasker(uint32_t threshold) : threshold_(threshold) {
  CheckThreshold(threshold);
  StartSodium();
}

void Unmasker::Expect(Step step) const {
  if (next_ != step) Fail("a step of the secure sum is repeated or out of order");
}

std::optional<Payloads> Unmasker::Rosters(const Payloads& adverts) {
  Expect(Step::kRosters);
  ids_.clear();
  std::string body(AsBytes(std::array{threshold_}));
  for (const auto& [id, payload] : adverts) {
    const auto member = BodyFrom(id, adverts, PayloadKind::kAdvert, 0, sizeof(Member));
    if (!member || FromBytes<Member>(member->data()).id != id) continue;
    ids_.push_back(id);
    body += *member;
  }
  if (ids_.size() < threshold_) return std::nullopt;

  const std::string roster = Enclose(PayloadKind::kRoster, 0, body);
  round_ = HashBytes(roster);
  Payloads rosters;
  for (const uint32_t id : ids_) rosters[id] = roster;
  next_ = Step::kDeliver;
  return rosters;
}

std::optional<Payloads> Unmasker::Deliver(const Payloads& shares) {
  Expect(Step::kDeliver);
  const size_t seeds_size = ids_.size() * sizeof(Secret) + kLockBytes;
  const size_t size = sizeof(Secret) + seeds_size + ids_.size() * sizeof(Parcel);
  sharers_.clear();
  std::vector<std::string_view> parcels;
  for (uint32_t place = 0; place < ids_.size(); ++place) {
    const auto body = BodyFrom(ids_[place], shares, PayloadKind::kShares, round_, size);
    if (!body) continue;
    const std::string_view own_parcels = body->substr(sizeof(Secret) + seeds_size);
    if (FromBytes<Parcel>(own_parcels.data()).from_place != place) continue;
    parcels.push_back(own_parcels);
    sharers_.push_back({.place = place,
                        .commitment = FromBytes<Secret>(body->data()),
                        .locked_seeds = std::string(body->substr(sizeof(Secret), seeds_size))});
  }
  if (sharers_.size() < threshold_) return std::nullopt;

  Payloads deliveries;
  for (const Sharer& to : sharers_) {
    std::string body;
    for (const std::string_view from : parcels)
      body += from.substr(to.place * sizeof(Parcel), sizeof(Parcel));
    deliveries[ids_[to.place]] = Enclose(PayloadKind::kDelivery, round_, body);
  }
  next_ = Step::kSurvivors;
  return deliveries;
}

std::optional<Payloads> Unmasker::Survivors(std::span<const uint32_t> whose_words_arrived) {
  Expect(Step::kSurvivors);
  std::vector<uint32_t> places;
  for (Sharer& sharer : sharers_) {
    sharer.survived = std::ranges::count(whose_words_arrived, ids_[sharer.place]) > 0;
    if (sharer.survived) places.push_back(sharer.place);
  }
  if (places.size() < threshold_) return std::nullopt;

  const std::string payload = Enclose(PayloadKind::kSurvivors, round_, AsBytes(places));
  Payloads requests;
  for (const uint32_t place : places) requests[ids_[place]] = payload;
  next_ = Step::kUnmask;
  return requests;
}

// For each sharer: its own mask if it survived, and else its recovery key.
std::optional<std::vector<Secret>> Unmasker::RecoverSecrets(const Payloads& reveals) const {
  std::vector<uint32_t> holders;
  std::vector<std::vector<Scalar>> shares(sharers_.size());
  for (const Sharer& holder : sharers_) {
    if (!holder.survived || holders.size() == threshold_) continue;
    const auto body = BodyFrom(ids_[holder.place], reveals, PayloadKind::kReveal, round_,
                               sharers_.size() * sizeof(Scalar));
    if (!body) continue;
    holders.push_back(holder.place);
    for (size_t i = 0; i < shares.size(); ++i) {
      shares[i].push_back(FromBytes<Scalar>(&(*body)[i * sizeof(Scalar)]));
    }
  }
  if (holders.size() < threshold_) return std::nullopt;

  const Recovery recovery(holders);
  std::vector<Secret> secrets(shares.size());
  for (size_t i = 0; i < shares.size(); ++i) secrets[i] = recovery.Join(shares[i]);
  return secrets;
}

// The masks that a dropout would have added for the survivors, which cancel theirs for it.
bool Unmasker::AddPairMasks(size_t dropout, const Secret& recovery_key,
                            std::vector<MaskStream>& masks) const {
  const std::optional<std::string> opened = Unlock(recovery_key, sharers_[dropout].locked_seeds);
  if (!opened) return false;
  const std::vector<Secret> seeds = ItemsIn<Secret>(*opened);
  for (size_t other = 0; other < sharers_.size(); ++other) {
    if (sharers_[other].survived && AreNeighbours(dropout, other, sharers_.size(), threshold_)) {
      masks.push_back({.seed = seeds[sharers_[other].place], .subtracted = dropout > other});
    }
  }
  return true;
}

bool Unmasker::Unmask(const Payloads& reveals, std::span<uint32_t> words) {
  Expect(Step::kUnmask);
  const std::optional<std::vector<Secret>> secrets = RecoverSecrets(reveals);
  if (!secrets) return false;
  std::vector<MaskStream> masks;
  for (size_t i = 0; i < sharers_.size(); ++i) {
    const Secret& secret = (*secrets)[i];
    if (sharers_[i].survived) {
      if (Commitment(secret) != sharers_[i].commitment) return false;
      masks.push_back({.seed = SeedOf(secret), .subtracted = true});
    } else if (!AddPairMasks(i, secret, masks)) {
      return false;
    }
  }
  ApplyMasks(masks, words);
  next_ = Step::kNone;
  return true;
}

}  // namespace rowhouse
