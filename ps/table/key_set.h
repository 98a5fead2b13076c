#ifndef PS_TABLE_KEY_SET_H_
#define PS_TABLE_KEY_SET_H_

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ps/base/hash.h"
#include "ps/table/spec.h"

namespace rowhouse {

// Numbers the distinct keys of a batch from 0, in the order in which they first come.
class KeySet {
 public:
  // Empties the set, and makes room for `most` distinct keys. Adding more is not allowed.
  void Reset(size_t most) {
    keys_.clear();
    keys_.reserve(most);
    slots_.assign(std::bit_ceil(std::max<size_t>(3 * most, 2)), kFree);
    shift_ = 64 - std::countr_zero(slots_.size());
  }

  // The key's number; a new key gets the next one.
  uint32_t Add(Key key) {
    size_t slot = (key * kGoldenGamma) >> shift_;
    for (; slots_[slot] != kFree; slot = (slot + 1) & (slots_.size() - 1)) {
      if (keys_[slots_[slot]] == key) return slots_[slot];
    }
    slots_[slot] = keys_.size();
    keys_.push_back(key);
    return slots_[slot];
  }

  // The key's number, if it has been added.
  std::optional<uint32_t> Find(Key key) const {
    for (size_t slot = (key * kGoldenGamma) >> shift_; slots_[slot] != kFree;
         slot = (slot + 1) & (slots_.size() - 1)) {
      if (keys_[slots_[slot]] == key) return slots_[slot];
    }
    return std::nullopt;
  }

  // What Add and Find read first, for a caller that prefetches.
  const void* HomeOf(Key key) const { return &slots_[(key * kGoldenGamma) >> shift_]; }

  // Makes room for so many more keys. Those that it has keep their numbers.
  void Reserve(size_t more) {
    if (3 * (keys_.size() + more) <= slots_.size()) return;
    const std::vector<Key> known = std::move(keys_);
    Reset(known.size() + more);
    for (const Key key : known) Add(key);
  }

  std::span<const Key> keys() const { return keys_; }
  size_t size() const { return keys_.size(); }

 private:
  static constexpr uint32_t kFree = UINT32_MAX;

  std::vector<Key> keys_;
  std::vector<uint32_t> slots_;
  int shift_ = 0;
};

}  // namespace rowhouse

#endif  // PS_TABLE_KEY_SET_H_
