#include "models/export/ngram_index.h"

#include <algorithm>
#include <array>
#include <utility>

#include "ps/base/hash.h"
#include "ps/table/key_index.h"

namespace rowhouse {

struct NgramIndex::Buckets {
  PackedBlocks memory{1};
  KeyIndex index;
};

NgramIndex::NgramIndex(std::span<const Key> keys) {
  constexpr size_t kAhead = 16;
  auto buckets = std::make_shared<Buckets>();
  KeyIndex& index = buckets->index;
  // Most n-grams of new text are unknown, and spare room ends such a search at its first bucket.
  index.Reserve(std::min<size_t>(2 * keys.size(), UINT32_MAX), buckets->memory);
  for (size_t row = 0; row < keys.size(); ++row) {
    if (row + kAhead < keys.size()) __builtin_prefetch(index.Home(Mix(keys[row + kAhead])));
    index.Insert(keys[row], row);
  }
  buckets_ = std::move(buckets);
}

void NgramIndex::Find(std::span<const Key> keys, std::vector<uint32_t>& rows,
                      float* weights) const {
  const KeyIndex& index = buckets_->index;
  rows.resize(keys.size());
  size_t found = 0;
  std::array<const KeyIndex::Bucket*, 64> homes;
  for (size_t first = 0; first < keys.size(); first += homes.size()) {
    const size_t count = std::min(homes.size(), keys.size() - first);
    for (size_t i = 0; i < count; ++i)
      __builtin_prefetch(homes[i] = index.Home(Mix(keys[first + i])));
    // A branch on whether an n-gram is known would be mispredicted, so only the rare overflow has a
    // branch.
    for (size_t i = 0; i < count; ++i) {
      const Key key = keys[first + i];
      RowId row = homes[i]->Find(key);
      if (homes[i]->passed != 0) row = index.Find(key, homes[i]);
      rows[found] = row;
      weights[found] = weights[first + i];
      found += row != kNoRow ? 1 : 0;
    }
  }
  rows.resize(found);
}

}  // namespace rowhouse
