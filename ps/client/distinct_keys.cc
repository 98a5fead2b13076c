#include "ps/client/distinct_keys.h"

#include <algorithm>

namespace rowhouse {
namespace {

size_t TotalSize(DistinctKeys::Lists lists) {
  size_t total = 0;
  for (const std::span<const Key> list : lists) total += list.size();
  return total;
}

}  // namespace

void DistinctKeys::Number(Lists lists, KeySet& set) {
  indices_.resize(TotalSize(lists));
  set.Reset(indices_.size());
  uint32_t* index = indices_.data();
  for (const std::span<const Key> list : lists)
    set.AddAll(list, std::exchange(index, index + list.size()));
  keys_.assign(set.keys().begin(), set.keys().end());
}

bool DistinctKeys::AreOf(Lists lists) const {
  if (TotalSize(lists) != indices_.size()) return false;
  const uint32_t* index = indices_.data();
  return std::ranges::all_of(lists, [&](std::span<const Key> list) {
    return std::ranges::all_of(list, [&](Key key) { return keys_[*index++] == key; });
  });
}

}  // namespace rowhouse
