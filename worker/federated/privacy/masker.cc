#include <sodium.h>

#include <algorithm>
#include <functional>
#include <set>

#include "ps/base/bytes.h"
#include "ps/base/fail.h"
#include "ps/base/hash.h"
#include "worker/federated/privacy/protocol.h"
#include "worker/federated/privacy/secure_sum.h"
#include "worker/federated/privacy/shamir.h"

namespace rowhouse {
namespace {

// One key exchange serves a pair: these are derived from it, and neither gives the other away.
Secret PairSeed(const Secret& pair_key) { return Derive(pair_key, 0); }
Secret ParcelKey(const Secret& pair_key, uint32_t from_place) {
  return Derive(pair_key, 1, from_place);
}

// None, unless the body is whole items after its first `skipped` bytes.
template <typename Item>
std::vector<Item> ItemsOf(std::optional<std::string_view> body, size_t skipped = 0) {
  if (!body || body->size() < skipped || (body->size() - skipped) % sizeof(Item) != 0) return {};
  return ItemsIn<Item>(body->substr(skipped));
}

}  // namespace

Masker::Masker(uint32_t self, uint32_t threshold, uint32_t most_members)
    : self_(self), threshold_(threshold), most_members_(most_members) {
  CheckThreshold(threshold);
  if (threshold > most_members) {
    Fail<InputError>("a secure sum of {} trainers can never reach a threshold of {}; lower it",
                     most_members, threshold);
  }
  StartSodium();
}

// Only a step that succeeds allows the next.
void Masker::Begin(Step step) {
  if (next_ != step) Refuse("request", "it is repeated, out of order or follows a refusal");
  next_ = Step::kNone;
}

void Masker::Refuse(std::string_view name, std::string_view cause) const {
  Fail("trainer {} refuses the secure sum's {}: {}", self_, name, cause);
}

void Masker::CheckList(std::span<const uint32_t> list, uint32_t own, std::string_view name) const {
  if (list.empty()) Refuse(name, "it is malformed, or of another round");
  if (list.size() < threshold_ || list.size() > most_members_) {
    Refuse(name,
           fmt::format("it has {} trainers, not {} to {}", list.size(), threshold_, most_members_));
  }
  if (std::ranges::adjacent_find(list, std::greater_equal()) != list.end()) {
    Refuse(name, "its trainers are repeated or out of order");
  }
  if (!std::ranges::binary_search(list, own)) Refuse(name, "it leaves this trainer out");
}

std::string Masker::Advertise() {
  Begin(Step::kAdvertise);
  crypto_box_keypair(public_key_.data(), secret_key_.data());
  next_ = Step::kShare;
  return Enclose(PayloadKind::kAdvert, 0, AsBytes(std::array{Member{self_, public_key_}}));
}

void Masker::MeetPeers(std::string_view roster) {
  const std::optional<std::string_view> body = BodyOf(roster, PayloadKind::kRoster, 0);
  const std::vector<Member> members = ItemsOf<Member>(body, sizeof threshold_);
  std::vector<uint32_t> ids(members.size());
  std::ranges::transform(members, ids.begin(), &Member::id);
  CheckList(ids, self_, "roster");
  if (const auto theirs = FromBytes<uint32_t>(body->data()); theirs != threshold_) {
    Refuse("roster", fmt::format("its threshold is {}, not {}", theirs, threshold_));
  }
  place_ = std::ranges::find(ids, self_) - ids.begin();
  if (members[place_].public_key != public_key_)
    Refuse("roster", "it has another key for this trainer");

  round_ = HashBytes(roster);
  peers_.resize(members.size());
  std::set keys = {public_key_};
  for (uint32_t place = 0; place < members.size(); ++place) {
    if (place == place_) continue;
    const auto& [id, key] = members[place];
    if (!keys.insert(key).second ||
        crypto_box_beforenm(peers_[place].pair_key.data(), key.data(), secret_key_.data()) != 0) {
      Refuse("roster", fmt::format("the key of trainer {} is repeated or unusable", id));
    }
  }
}

std::string Masker::Share(std::string_view roster) {
  Begin(Step::kShare);
  MeetPeers(roster);
  own_mask_ = NewScalar();
  const Scalar recovery_key = NewScalar();
  const std::vector<Scalar> of_mask = Split(own_mask_, threshold_, peers_.size());
  const std::vector<Scalar> of_key = Split(recovery_key, threshold_, peers_.size());
  peers_[place_].shares = {of_mask[place_], of_key[place_]};

  std::vector<Secret> seeds(peers_.size());
  std::vector<Parcel> parcels(peers_.size(), {.from_place = place_, .locked = {}});
  for (uint32_t place = 0; place < peers_.size(); ++place) {
    if (place == place_) continue;
    const Secret& pair_key = peers_[place].pair_key;
    seeds[place] = PairSeed(pair_key);
    const std::array shares = {of_mask[place], of_key[place]};
    std::ranges::copy(Lock(ParcelKey(pair_key, place_), AsBytes(shares)),
                      parcels[place].locked.begin());
  }
  std::string body(AsBytes(Commitment(own_mask_)));
  body.append(Lock(recovery_key, AsBytes(seeds))).append(AsBytes(parcels));
  next_ = Step::kMask;
  return Enclose(PayloadKind::kShares, round_, body);
}

void Masker::Mask(std::string_view shares, std::span<uint32_t> words) {
  Begin(Step::kMask);
  const std::vector<Parcel> parcels =
      ItemsOf<Parcel>(BodyOf(shares, PayloadKind::kDelivery, round_));
  for (const Parcel& parcel : parcels) sharers_.push_back(parcel.from_place);
  CheckList(sharers_, place_, "shares");
  if (sharers_.back() >= peers_.size()) Refuse("shares", "a sender is not in the roster");

  const size_t own = std::ranges::find(sharers_, place_) - sharers_.begin();
  std::vector<MaskStream> masks = {{.seed = SeedOf(own_mask_), .subtracted = false}};
  for (size_t other = 0; other < parcels.size(); ++other) {
    if (other == own) continue;
    Peer& peer = peers_[sharers_[other]];
    const std::optional<std::string> opened =
        Unlock(ParcelKey(peer.pair_key, sharers_[other]), AsBytes(parcels[other].locked));
    if (!opened) Refuse("shares", "one was altered, or is meant for another trainer");
    peer.shares = FromBytes<decltype(peer.shares)>(opened->data());
    if (AreNeighbours(own, other, sharers_.size(), threshold_)) {
      masks.push_back({.seed = PairSeed(peer.pair_key), .subtracted = own > other});
    }
  }
  ApplyMasks(masks, words);
  next_ = Step::kReveal;
}

std::string Masker::Reveal(std::string_view survivors) {
  Begin(Step::kReveal);
  const std::vector<uint32_t> places =
      ItemsOf<uint32_t>(BodyOf(survivors, PayloadKind::kSurvivors, round_));
  CheckList(places, place_, "survivors");
  if (!std::ranges::includes(sharers_, places)) Refuse("survivors", "one of them sent no shares");
  // Never both shares of one trainer: together they would strip its words bare.
  std::vector<Scalar> shares;
  shares.reserve(sharers_.size());
  for (const uint32_t place : sharers_) {
    const auto& [of_mask, of_key] = peers_[place].shares;
    shares.push_back(std::ranges::binary_search(places, place) ? of_mask : of_key);
  }
  return Enclose(PayloadKind::kReveal, round_, AsBytes(shares));
}

}  // namespace rowhouse
