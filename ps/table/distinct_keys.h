#ifndef PS_TABLE_DISTINCT_KEYS_H_
#define PS_TABLE_DISTINCT_KEYS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "ps/table/spec.h"

namespace rowhouse {

// The distinct keys of some lists, in the order in which they first come, and which of them each
// key is.
class DistinctKeys {
 public:
  using Lists = std::span<const std::span<const Key>>;

  // Room to work in, which any number of these may share.
  struct Scratch {
    std::vector<Key> joined;
    std::vector<uint32_t> slots;
    std::vector<uint32_t> places;
  };

  void Number(Lists lists, Scratch& scratch);
  // Whether Number would change nothing. It is far quicker.
  bool AreOf(Lists lists) const;

  std::span<const Key> keys() const { return {keys_.data(), count_}; }
  // Of the lists, end to end.
  std::span<const uint32_t> indices() const { return indices_; }

 private:
  // With room for all.
  std::vector<Key> keys_;
  size_t count_ = 0;
  std::vector<uint32_t> indices_;
};

}  // namespace rowhouse

#endif  // PS_TABLE_DISTINCT_KEYS_H_
