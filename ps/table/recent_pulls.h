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
// been made since; after any row is erased, Clear must be called.
class RecentPulls {
 public:
  // Returns the room for the keys' rows.
  RowId* Remember(std::span<const Key> keys) {
    Pull& pull = pulls_[next_++ % pulls_.size()];
    pull.keys.assign(keys.begin(), keys.end());
    pull.rows.resize(keys.size());
    return pull.rows.data();
  }

  // Null if no recent pull had exactly these keys.
  const RowId* Recall(std::span<const Key> keys) const {
    for (const Pull& pull : pulls_) {
      if (std::ranges::equal(pull.keys, keys)) return pull.rows.data();
    }
    return nullptr;
  }

  void Clear() {
    for (Pull& pull : pulls_) pull.keys.clear();
  }

 private:
  struct Pull {
    std::vector<Key> keys;
    std::vector<RowId> rows;
  };

  std::array<Pull, 4> pulls_;
  size_t next_ = 0;
};

}  // namespace rowhouse

#endif  // PS_TABLE_RECENT_PULLS_H_
