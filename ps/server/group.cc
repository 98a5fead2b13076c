#include "ps/server/group.h"

#include <algorithm>
#include <cmath>

#include "ps/base/fail.h"
#include "ps/wire/limits.h"

namespace rowhouse {

void Group::CheckSeat(std::string_view name, uint32_t size, uint32_t member) {
  if (size <= kLargestGroup && member < size) return;
  Fail<InputError>("group {}: no member {} of {}; members count from 0, and may be {} at most",
                   Quote(name), member, size, kLargestGroup);
}

void Group::Sit(uint32_t size, uint32_t member, uint64_t client) {
  if (size != seats_.size() || member >= size) {
    Fail<InputError>("group {} has {} members, numbered from 0, so none is member {} of {}",
                     Quote(name_), seats_.size(), member, size);
  }
  Seat& own = seats_[member];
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
  Sit(size, member, arrival.client);
  Seat& own = seats_[member];
  own.waiting = true;
  own.arrivals = arrival.turn != 0 ? arrival.turn : own.arrivals + 1;
  own.latest = std::move(arrival);

  uint64_t slowest = UINT64_MAX;
  for (const Seat& seat : seats_) slowest = std::min(slowest, seat.arrivals);
  std::vector<Arrival> released;
  for (Seat& seat : seats_) {
    if (!seat.waiting || seat.arrivals - slowest > seat.latest.slack) continue;
    seat.waiting = false;
    released.push_back(seat.latest);
  }
  return released;
}

void Group::Withdraw(Seat& seat) {
  if (std::exchange(seat.waiting, false)) --seat.arrivals;
}

void Group::Leave(uint64_t client) {
  for (Seat& seat : seats_) {
    if (!seat.taken || seat.latest.client != client) continue;
    Withdraw(seat);
    seat.taken = false;
  }
}

std::vector<uint64_t> Group::Expire(Duration elapsed) {
  uint64_t slowest_absent = UINT64_MAX;
  for (const uint32_t member : Absent()) {
    slowest_absent = std::min(slowest_absent, seats_[member].arrivals);
  }
  std::vector<uint64_t> expired;
  for (Seat& seat : seats_) {
    const bool stuck = seat.waiting && seat.arrivals - seat.latest.slack > slowest_absent;
    if (!stuck || (seat.latest.patience -= elapsed) >= Duration::zero()) continue;
    Withdraw(seat);
    expired.push_back(seat.latest.client);
  }
  return expired;
}

std::optional<uint64_t> Group::HolderOf(uint32_t member) const {
  if (member >= seats_.size() || !seats_[member].taken) return std::nullopt;
  return seats_[member].latest.client;
}

std::vector<uint32_t> Group::Absent() const {
  std::vector<uint32_t> absent;
  for (uint32_t member = 0; member < seats_.size(); ++member) {
    if (!seats_[member].taken) absent.push_back(member);
  }
  return absent;
}

std::vector<std::string> Group::Payloads() const {
  const auto silent = [](const Seat& seat) { return seat.latest.payload.empty(); };
  if (std::all_of(seats_.begin(), seats_.end(), silent)) return {};
  std::vector<std::string> payloads;
  payloads.reserve(seats_.size());
  for (const Seat& seat : seats_) payloads.push_back(seat.latest.payload);
  return payloads;
}

std::vector<Group::Progress> Group::MemberProgress() const {
  const uint64_t foremost = std::ranges::max_element(seats_, {}, &Seat::arrivals)->arrivals;
  std::vector<Progress> members;
  for (const Seat& seat : seats_) {
    if (seat.taken)
      members.push_back({seat.latest.client, seat.arrivals, foremost - seat.arrivals});
  }
  return members;
}

}  // namespace rowhouse
