#include "worker/data/batch.h"

#include <utility>

namespace rowhouse {

void Batch::Add(const Example& example) {
  const size_t needed = ids_.size() + example.tags.size() + example.words.size();
  if (needed > ids_.capacity()) Grow(2 * needed);
  examples_.push_back(
      {.tags = Keep(example.tags), .words = Keep(example.words), .seed = example.seed});
}

std::span<const uint32_t> Batch::Keep(std::span<const uint32_t> ids) {
  return {ids_.insert(ids_.end(), ids.begin(), ids.end()), ids.size()};
}

void Batch::Grow(size_t capacity) {
  const std::vector<uint32_t> old_ids = std::exchange(ids_, {});
  ids_.reserve(capacity);
  for (Example& example : examples_) {
    example.tags = Keep(example.tags);
    example.words = Keep(example.words);
  }
}

}  // namespace rowhouse
