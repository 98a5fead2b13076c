#include "ps/table/distinct_keys.h"

#include <algorithm>
#include <bit>

#include "ps/base/hash.h"

namespace rowhouse {
namespace {

size_t TotalSize(DistinctKeys::Lists lists) {
  size_t total = 0;
  for (const std::span<const Key> list : lists) total += list.size();
  return total;
}

// One round of FindFirsts, for `count` keys whose places ascend. Returns how many it leaves for the
// next, and writes their places to `left`.
template <typename PlaceAt>
size_t MatchByHash(const Key* keys, size_t count, PlaceAt place_at, uint64_t multiplier,
                   uint32_t* slots, uint32_t* firsts, uint32_t* left) {
  const int shift = 64 - std::bit_width(count);
  for (size_t i = count; i-- > 0;) slots[keys[place_at(i)] * multiplier >> shift] = place_at(i);
  for (size_t i = 0; i < count; ++i)
    firsts[place_at(i)] = slots[keys[place_at(i)] * multiplier >> shift];
  size_t unmatched = 0;
  for (size_t i = 0; i < count; ++i) {
    const uint32_t place = place_at(i);
    left[unmatched] = place;
    unmatched += keys[firsts[place]] != keys[place] ? 1 : 0;
  }
  return unmatched;
}

// Sets firsts[i] to the first place of keys[i]. Each slot of a hash table goes to the earliest key
// that falls in it, and the keys that lose try again with another hash. Unlike probing, that has no
// branch to mispredict, and nothing to clear.
void FindFirsts(std::span<const Key> keys, DistinctKeys::Scratch& scratch, uint32_t* firsts) {
  if (keys.empty()) return;
  scratch.slots.resize(std::max(scratch.slots.size(), 2 * keys.size()));
  uint32_t* const slots = scratch.slots.data();
  uint32_t* const left = scratch.places.data();
  size_t count = MatchByHash(
      keys.data(), keys.size(), [](size_t i) { return i; }, kGoldenGamma, slots, firsts, left);
  for (uint64_t round = 1; count > 0; ++round)
    count = MatchByHash(
        keys.data(), count, [=](size_t i) { return left[i]; }, Mix(round) | 1, slots, firsts, left);
}

}  // namespace

void DistinctKeys::Number(Lists lists, Scratch& scratch) {
  std::span<const Key> all = lists[0];
  if (lists.size() > 1) {
    scratch.joined.clear();
    for (const std::span<const Key> list : lists)
      scratch.joined.insert(scratch.joined.end(), list.begin(), list.end());
    all = scratch.joined;
  }
  indices_.resize(all.size());
  keys_.resize(all.size());
  scratch.places.resize(all.size());
  FindFirsts(all, scratch, indices_.data());
  std::vector<uint32_t>& numbers = scratch.places;
  uint32_t count = 0;
  for (size_t i = 0; i < all.size(); ++i) {
    keys_[numbers[i] = count] = all[i];
    count += indices_[i] == i ? 1 : 0;
  }
  count_ = count;
  for (uint32_t& index : indices_) index = numbers[index];
}

bool DistinctKeys::AreOf(Lists lists) const {
  constexpr size_t kRun = 64;
  if (TotalSize(lists) != indices_.size()) return false;
  const uint32_t* index = indices_.data();
  for (const std::span<const Key> list : lists) {
    for (size_t first = 0; first < list.size(); first += kRun) {
      Key differences = 0;
      for (const Key key : list.subspan(first, std::min(kRun, list.size() - first)))
        differences |= keys_[*index++] ^ key;
      if (differences != 0) return false;
    }
  }
  return true;
}

}  // namespace rowhouse
