#ifndef PS_CLIENT_DISTINCT_KEYS_H_
#define PS_CLIENT_DISTINCT_KEYS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "ps/table/key_set.h"

namespace rowhouse {

// The distinct keys of some lists, in the order in which they first come, and which of them each
// key is.
class DistinctKeys {
 public:
  using Lists = std::span<const std::span<const Key>>;

  // `set` is only room to work in.
  void Number(Lists lists, KeySet& set);
  // Whether Number would change nothing. It is far quicker.
  bool AreOf(Lists lists) const;

  std::span<const Key> keys() const { return keys_; }
  // Of the lists, end to end.
  std::span<const uint32_t> indices() const { return indices_; }

 private:
  std::vector<Key> keys_;
  std::vector<uint32_t> indices_;
};

}  // namespace rowhouse

#endif  // PS_CLIENT_DISTINCT_KEYS_H_
