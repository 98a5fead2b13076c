#ifndef WORKER_DATA_BATCH_H_
#define WORKER_DATA_BATCH_H_

#include <cstdint>
#include <span>
#include <vector>

#include "models/model.h"

namespace rowhouse {

// Examples and the ids that they point to. Once it has grown, filling it allocates nothing.
class Batch {
 public:
  Batch() = default;
  Batch(Batch&&) = default;
  Batch& operator=(Batch&&) = default;

  // Copies the example's ids.
  void Add(const Example& example);

  void Clear() {
    examples_.clear();
    ids_.clear();
  }

  // Valid until the next Add or Clear, even if the batch is moved.
  std::span<const Example> examples() const { return examples_; }

  // The words of one of those examples, to be changed in place.
  std::span<uint32_t> WordsOf(const Example& example) {
    return std::span(ids_).subspan(example.words.data() - ids_.data(), example.words.size());
  }

 private:
  std::span<const uint32_t> Keep(std::span<const uint32_t> ids);
  void Grow(size_t capacity);

  std::vector<Example> examples_;
  std::vector<uint32_t> ids_;
};

}  // namespace rowhouse

#endif  // WORKER_DATA_BATCH_H_
