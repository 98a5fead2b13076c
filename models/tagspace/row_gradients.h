#ifndef MODELS_TAGSPACE_ROW_GRADIENTS_H_
#define MODELS_TAGSPACE_ROW_GRADIENTS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "models/model.h"
#include "ps/table/spec.h"

namespace rowhouse {

// Builds the gradient of a sparse table. It holds only the rows that something was added to.
class RowGradients {
 public:
  // Empties `gradient`, and builds in it from now on. A key's slot is its index in `keys`.
  void Reset(std::span<const Key> keys, size_t width, Gradient& gradient) {
    keys_ = keys;
    width_ = width;
    gradient_ = &gradient;
    gradient.keys.clear();
    gradient.values.clear();
    row_of_slot_.assign(keys.size(), kNone);
  }

  // The row to add to, which starts at zero. Valid until the next call.
  float* Row(uint32_t slot) {
    const size_t place = Places({&slot, 1})[0];
    return &gradient_->values[place * width_];
  }

  // The same for many slots, as numbers of rows in the gradient's values.
  std::span<const uint32_t> Places(std::span<const uint32_t> slots) {
    places_.clear();
    for (const uint32_t slot : slots) {
      if (row_of_slot_[slot] == kNone) {
        row_of_slot_[slot] = gradient_->keys.size();
        gradient_->keys.push_back(keys_[slot]);
      }
      places_.push_back(row_of_slot_[slot]);
    }
    Floats& values = gradient_->values;
    const size_t before = values.size();
    values.resize(gradient_->keys.size() * width_);
    std::fill(values.data() + before, values.data() + values.size(), 0.0F);
    return places_;
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  std::span<const Key> keys_;
  size_t width_ = 0;
  Gradient* gradient_ = nullptr;
  std::vector<uint32_t> row_of_slot_;
  std::vector<uint32_t> places_;
};

}  // namespace rowhouse

#endif  // MODELS_TAGSPACE_ROW_GRADIENTS_H_
