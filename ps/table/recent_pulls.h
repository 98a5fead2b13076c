#ifndef PS_TABLE_RECENT_PULLS_H_
#define PS_TABLE_RECENT_PULLS_H_

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "ps/table/key_index.h"

namespace rowhouse {

// Where the keys of the last few pulls were found. A push that follows its pull has the same keys,
// and comparing them is far cheaper than looking them up again. Rows that were absent may have
// been made since. A pull counts only while KeyedRows::removals is what it was then.
class RecentPulls {
 public:
  // Returns the room for the keys' rows.
  RowId* Remember(std::span<const Key> keys, uint64_t removals) {
    Pull& pull = pulls_[next_++ % pulls_.size()];
    pull.removals = removals;
    pull.keys.assign(keys.begin(), keys.end());
    pull.rows.resize(keys.size());
    return pull.rows.data();
  }

  // Null if no recent pull had exactly these keys.
  RowId* Recall(std::span<const Key> keys, uint64_t removals) {
    for (Pull& pull : pulls_) {
      if (pull.removals == removals && std::ranges::equal(pull.keys, keys)) return pull.rows.data();
    }
    return nullptr;
  }

 private:
  struct Pull {
    std::vector<Key> keys;
    std::vector<RowId> rows;
    uint64_t removals = 0;
  };

  std::array<Pull, 4> pulls_;
  size_t next_ = 0;
};

}  // namespace rowhouse

#endif  // PS_TABLE_RECENT_PULLS_H_
