#ifndef MODELS_EXPORT_NGRAM_INDEX_H_
#define MODELS_EXPORT_NGRAM_INDEX_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "ps/table/spec.h"

namespace rowhouse {

// Finds the rows of n-grams by their keys. Immutable, and so safe to share between threads.
class NgramIndex {
 public:
  // Row i is that of keys[i]. The keys must differ.
  explicit NgramIndex(std::span<const Key> keys = {});

  // Sets `rows` to those of the keys that have one, in order, and moves their weights to the front.
  void Find(std::span<const Key> keys, std::vector<uint32_t>& rows, float* weights) const;

 private:
  struct Buckets;
  std::shared_ptr<const Buckets> buckets_;
};

}  // namespace rowhouse

#endif  // MODELS_EXPORT_NGRAM_INDEX_H_
