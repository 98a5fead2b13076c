#include "ps/server/group.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ps/base/fail.h"
#include "ps/wire/limits.h"

namespace rowhouse {

void Group::CheckSlot(std::string_view name, uint32_t size, uint32_t member) {
  if (size <= kLargestGroup && member < size) return;
  Fail<InputError>("group {}: no member {} of {}; members count from 0, and may be {} at most",
                   Quote(name), member, size, kLargestGroup);
}

void Group::TakeSlot(uint32_t size, uint32_t member, uint64_t client) {
  if (size != slots_.size() || member >= size) {
    Fail<InputError>("group {} has {} members, numbered from 0, so none is member {} of {}",
                     Quote(name_), slots_.size(), member, size);
  }
  Slot& own = slots_[member];
  if (own.taken && own.latest.client != client) {
    Fail(
        "group {}: another client is member {}; give each its own number, or if that one's "
        "machine died, try again after the server's timeout",
        Quote(name_), member);
  }
  own.taken = true;
  own.latest.client = client;
}

std::vector<Group::Arrival> Group::Arrive(uint32_t size, uint32_t member, Arrival arrival) {
  if (!std::isfinite(arrival.weight) || arrival.weight < 0) {
    Fail<InputError>("group {}: a weight of {} is not allowed", Quote(name_), arrival.weight);
  }
  TakeSlot(size, member, arrival.client);
  Slot& own = slots_[member];
  own.waiting = true;
  own.arrivals = arrival.turn != 0 ? arrival.turn : own.arrivals + 1;
  own.latest = std::move(arrival);

  uint64_t slowest = UINT64_MAX;
  for (const Slot& slot : slots_) slowest = std::min(slowest, slot.arrivals);
  std::vector<Arrival> released;
  for (Slot& slot : slots_) {
    if (!slot.waiting || slot.arrivals - slowest > slot.latest.slack) continue;
    slot.waiting = false;
    released.push_back(slot.latest);
  }
  return released;
}

void Group::Withdraw(Slot& slot) {
  if (std::exchange(slot.waiting, false)) --slot.arrivals;
}

void Group::Leave(uint64_t client) {
  for (Slot& slot : slots_) {
    if (!slot.taken || slot.latest.client != client) continue;
    Withdraw(slot);
    slot.taken = false;
  }
}

std::vector<uint64_t> Group::Expire(Duration elapsed) {
  uint64_t slowest_absent = UINT64_MAX;
  for (const uint32_t member : Absent()) {
    slowest_absent = std::min(slowest_absent, slots_[member].arrivals);
  }
  std::vector<uint64_t> expired;
  for (Slot& slot : slots_) {
    const bool stuck = slot.waiting && slot.arrivals - slot.latest.slack > slowest_absent;
    if (!stuck || (slot.latest.patience -= elapsed) >= Duration::zero()) continue;
    Withdraw(slot);
    expired.push_back(slot.latest.client);
  }
  return expired;
}

std::optional<uint64_t> Group::HolderOf(uint32_t member) const {
  if (member >= slots_.size() || !slots_[member].taken) return std::nullopt;
  return slots_[member].latest.client;
}

std::vector<uint32_t> Group::Absent() const {
  std::vector<uint32_t> absent;
  for (uint32_t member = 0; member < slots_.size(); ++member) {
    if (!slots_[member].taken) absent.push_back(member);
  }
  return absent;
}

std::vector<std::string> Group::Payloads() const {
  const auto silent = [](const Slot& slot) { return slot.latest.payload.empty(); };
  if (std::all_of(slots_.begin(), slots_.end(), silent)) return {};
  std::vector<std::string> payloads;
  payloads.reserve(slots_.size());
  for (const Slot& slot : slots_) payloads.push_back(slot.latest.payload);
  return payloads;
}

std::vector<Group::Progress> Group::MemberProgress() const {
  const uint64_t foremost = std::ranges::max_element(slots_, {}, &Slot::arrivals)->arrivals;
  std::vector<Progress> members;
  for (const Slot& slot : slots_) {
    if (slot.taken)
      members.push_back({slot.latest.client, slot.arrivals, foremost - slot.arrivals});
  }
  return members;
}

}  // namespace rowhouse
