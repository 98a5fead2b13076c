#include "models/export/ngram_index.h"

#include <algorithm>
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
  for (const Key key : keys) __builtin_prefetch(index.Home(Mix(key)));
  rows.resize(keys.size());
  size_t found = 0;
  // Without a branch, as no processor can guess which n-grams are known.
  for (size_t i = 0; i < keys.size(); ++i) {
    rows[found] = index.Find(keys[i], index.Home(Mix(keys[i])));
    weights[found] = weights[i];
    found += rows[found] != kNoRow ? 1 : 0;
  }
  rows.resize(found);
}

}  // namespace rowhouse
