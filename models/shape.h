#ifndef MODELS_SHAPE_H_
#define MODELS_SHAPE_H_

#include <cstdint>
#include <optional>

#include "models/nn/input.h"
#include "models/text/text_names.h"
#include "ps/base/settings.h"

namespace rowhouse {

// What a model's sizes follow from.
struct DataShape {
  uint32_t words = 0;
  uint32_t tags = 0;
  std::optional<InputShape> input{};
  // A hash of the names of the words and tags, or of the columns; 0 if they are unknown.
  uint64_t names = 0;

  // Whether they number words differently, or have the same columns in another order.
  bool NamesContradict(const DataShape& other) const;

  // The sizes. Snapshots hold these names and values.
  Settings ToSettings() const;
  // Back from those. Sizes that are not there stay 0.
  static DataShape FromSettings(const Settings& settings);
};

uint64_t ChecksumOf(const TextNames& names);

}  // namespace rowhouse

#endif  // MODELS_SHAPE_H_
