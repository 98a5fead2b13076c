#ifndef MODELS_BATCH_H_
#define MODELS_BATCH_H_

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "models/model.h"

namespace rowhouse {

// The example is valid during the call only.
using ExampleVisitor = std::function<void(const Example&)>;

inline bool HasFeatures(const Example& example) {
  return !example.words.empty() || !example.numbers.empty() || !example.pixels.empty() ||
         !example.features.empty();
}

// Examples and the features that they point to. Once it has grown, filling it allocates nothing.
class Batch {
 public:
  Batch() = default;
  Batch(Batch&&) = default;
  Batch& operator=(Batch&&) = default;

  // Copies the example's tags and features.
  void Add(const Example& example);

  void Clear() {
    examples_.clear();
    cells_.clear();
  }

  // Valid until the next Add or Clear, even if the batch is moved.
  std::span<const Example> examples() const { return examples_; }

  // The pixels of one of those examples, to be changed in place.
  std::span<uint8_t> PixelsOf(const Example& example) {
    auto* first = reinterpret_cast<uint8_t*>(cells_.data());
    return {first + (example.pixels.data() - first), example.pixels.size()};
  }

 private:
  Example Keep(const Example& example);

  std::vector<Example> examples_;
  std::vector<uint32_t> cells_;
};

// Gathers the examples that `scan` visits into batches of `size`. The last is smaller, and may be
// empty.
template <typename Scan, typename Visitor>
void ForEachBatch(const Scan& scan, size_t size, const Visitor& visit) {
  Batch batch;
  scan([&](const Example& example) {
    batch.Add(example);
    if (batch.examples().size() < size) return;
    visit(batch.examples());
    batch.Clear();
  });
  visit(batch.examples());
}

}  // namespace rowhouse

#endif  // MODELS_BATCH_H_
