#include "models/packed_row.h"

#include <algorithm>

#include "ps/base/bytes.h"

namespace rowhouse {

void PackRow(const Example& row, std::vector<uint32_t>& cells) {
  FeatureKind kind = row.weights.empty() ? FeatureKind::kIds : FeatureKind::kWeightedIds;
  if (!row.numbers.empty() || !row.features.empty()) kind = FeatureKind::kNumbers;
  if (!row.pixels.empty()) kind = FeatureKind::kPixels;
  uint32_t padding = row.unknown_words.empty() ? -row.pixels.size() % 4 : 1;
  if (!row.features.empty()) padding = row.weights.empty() ? 1 : 3;
  const size_t end = cells.size() + CellsOf(row);
  cells.push_back(row.tags.size() | padding << kPaddingShift |
                  static_cast<uint32_t>(kind) << kFeatureKindShift);
  cells.push_back(CellsOf(row) - 2 - row.tags.size());
  cells.insert(cells.end(), row.tags.begin(), row.tags.end());
  cells.insert(cells.end(), row.words.begin(), row.words.end());
  if (cells.size() == end) return;
  if (!row.features.empty()) cells.push_back(row.features.size());
  const size_t start = cells.size();
  cells.resize(end);
  auto* bytes = reinterpret_cast<char*>(&cells[start]);
  for (const std::string_view values :
       {AsBytes(row.features), AsBytes(row.weights), AsBytes(row.numbers), AsBytes(row.pixels),
        row.unknown_words})
    bytes = std::copy(values.begin(), values.end(), bytes);
  if (!row.unknown_words.empty()) cells.back() = row.unknown_words.size();
}

}  // namespace rowhouse
