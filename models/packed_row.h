// An example as 32-bit cells, the form in which caches, batches and readers' pages hold it:
//
//   cell 0    the number of tags; in its top four bits, the kind of features and their padding
//   cell 1    the number of cells that the features take
//   then      the tags, and the features
//
// Ids have no padding. There a padding of 1 says that unknown words follow them: their bytes, and a
// last cell that counts those. Numbers have no padding either. There 1 says that they come after a
// cell with a count and so many hashed features; and 3, that those features' weights lie between.
#ifndef MODELS_PACKED_ROW_H_
#define MODELS_PACKED_ROW_H_

#include <cstdint>
#include <vector>

#include "models/model.h"

namespace rowhouse {

inline constexpr int kPaddingShift = 28;
inline constexpr int kFeatureKindShift = 30;
inline constexpr uint32_t kTagCountMask = (1U << kPaddingShift) - 1;

enum class FeatureKind : uint8_t { kIds, kWeightedIds, kNumbers, kPixels };

inline constexpr size_t kCellsOfAFeature = sizeof(Feature) / sizeof(uint32_t);

constexpr size_t CellsForText(size_t bytes) { return bytes == 0 ? 0 : (bytes + 3) / 4 + 1; }

// The cells that an example takes, and those of the row that starts at a cell.
inline size_t CellsOf(const Example& row) {
  return 2 + row.tags.size() + row.words.size() + row.weights.size() + row.numbers.size() +
         (row.pixels.size() + 3) / 4 + CellsForText(row.unknown_words.size()) +
         (row.features.empty() ? 0 : 1 + kCellsOfAFeature * row.features.size());
}
inline size_t CellsAt(const uint32_t* row) { return size_t{2} + (row[0] & kTagCountMask) + row[1]; }

// Appends all of the example but its seed.
void PackRow(const Example& row, std::vector<uint32_t>& cells);

inline Example RowAt(const uint32_t* row) {
  Example example{.tags = {row + 2, row[0] & kTagCountMask}};
  const uint32_t* features = row + 2 + example.tags.size();
  const size_t cells = row[1];
  switch (static_cast<FeatureKind>(row[0] >> kFeatureKindShift)) {
    case FeatureKind::kIds:
      example.words = {features, cells};
      if ((row[0] >> kPaddingShift & 1) != 0 && cells > 0 &&
          CellsForText(features[cells - 1]) <= cells) {
        const size_t bytes = features[cells - 1];
        example.words = {features, cells - CellsForText(bytes)};
        example.unknown_words = {reinterpret_cast<const char*>(features + example.words.size()),
                                 bytes};
      }
      break;
    case FeatureKind::kWeightedIds:
      example.words = {features, cells / 2};
      example.weights = {reinterpret_cast<const float*>(features + cells / 2), cells / 2};
      break;
    case FeatureKind::kNumbers:
      example.numbers = {reinterpret_cast<const float*>(features), cells};
      if (const uint32_t padding = row[0] >> kPaddingShift & 3; padding != 0 && cells > 0) {
        const size_t count = features[0];
        const size_t weights = padding == 3 ? count : 0;
        const size_t before_weights = 1 + kCellsOfAFeature * count;
        if (before_weights + weights > cells) break;
        example.features = {reinterpret_cast<const Feature*>(features + 1), count};
        example.weights = example.numbers.subspan(before_weights, weights);
        example.numbers = example.numbers.subspan(before_weights + weights);
      }
      break;
    case FeatureKind::kPixels:
      example.pixels = {reinterpret_cast<const uint8_t*>(features),
                        4 * cells - (row[0] >> kPaddingShift & 3)};
  }
  return example;
}

}  // namespace rowhouse

#endif  // MODELS_PACKED_ROW_H_
