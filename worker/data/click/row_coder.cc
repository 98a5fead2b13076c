#include "worker/data/click/row_coder.h"

#include <algorithm>
#include <cmath>

#include "ps/base/fail.h"
#include "ps/base/hash.h"
#include "worker/data/click/cells.h"
#include "worker/data/click/sparse_lines.h"

namespace rowhouse {
namespace {

// The weight of a value of libsvm or libffm. It is log2(1 + |value|) with the value's sign, so 1
// stays 1, and values that nobody has scaled do not make training diverge.
float SparseWeight(float value) {
  return value == 1 ? 1 : std::copysign(std::log2(1 + std::abs(value)), value);
}

}  // namespace

RowCoder::RowCoder(ClickColumns& columns, bool adds_fields)
    : columns_(columns), adds_fields_(adds_fields) {
  for (const Column& column : columns.all) hashes_.push_back(HashBytes(column.name));
}

Example RowCoder::Code(std::span<const std::string_view> cells, const Place& place) {
  features_.clear();
  weights_.clear();
  numbers_.clear();
  if (columns_.layout != ClickLayout::kTable) CheckLabel(cells[0], place);
  columns_.layout == ClickLayout::kTable ? AddCells(cells, place) : AddItems(cells[1], place);
  return {.weights = weights_, .numbers = numbers_, .features = features_};
}

void RowCoder::AddCells(std::span<const std::string_view> cells, const Place& place) {
  uint32_t field = 0;
  for (size_t i = 0; i < hashes_.size(); ++i) {
    const Column& column = columns_.all[i];
    if (!column.is_field()) continue;
    const std::string_view cell = cells[i];
    const auto add = [&](std::string_view value) {
      Feature& feature = features_.emplace_back();
      feature.field = field;
      feature.key = FeatureKey(hashes_[i], value);
    };
    if (column.kind == ColumnKind::kList) {
      const size_t before = features_.size();
      ForEachItem(cell, column.separator[0], add);
      if (features_.size() == before) add("");
    } else if (cell.starts_with(kArrayMark)) {
      Fail<InputError>(
          "{}:{}: {} is a list, and has single values in the first training rows; give one value",
          place.file, place.line, Quote(column.name));
    } else if (column.has_keys()) {
      add(CanonicalValue(cell));
    }
    if (column.has_number()) {
      const std::optional<float> number = NumberInCell(cell, !column.separator.empty());
      if (!number) {
        Fail<InputError>(
            "{}:{}: column {} holds numbers, and {} is none; mend or empty the cell, or train with "
            "that column among $id_columns",
            place.file, place.line, Quote(column.name), Quote(cell));
      }
      numbers_.push_back(*number);
    }
    ++field;
  }
}

// A line of another format would otherwise pass for a label without items.
void RowCoder::CheckLabel(std::string_view word, const Place& place) const {
  const bool is_number = word.find_first_not_of("+-.0123456789") == std::string_view::npos;
  if (is_number || CanonicalLabel(word) == columns_.negative ||
      CanonicalLabel(word) == columns_.positive)
    return;
  Fail<InputError>("{}:{}: {} is neither a label nor an item; this model takes {} lines",
                   place.file, place.line, Quote(word),
                   columns_.layout == ClickLayout::kLibsvm ? "libsvm" : "libffm");
}

// The label is column 0, and field f is column f + 1.
void RowCoder::AddItems(std::string_view items, const Place& place) {
  while (const std::optional<SparseItem> item = TakeSparseItem(items, columns_.layout, place)) {
    if (adds_fields_ && item->field >= ClickColumns::kMostFields) {
      Fail<InputError>("{}:{}: field {}; number the fields from 0 to {}", place.file, place.line,
                       item->field, ClickColumns::kMostFields - 1);
    }
    while (adds_fields_ && item->field + 1 >= hashes_.size()) {
      columns_.all.push_back({std::to_string(hashes_.size() - 1), ColumnKind::kSparse});
      hashes_.push_back(HashBytes(columns_.all.back().name));
    }
    if (item->field >= hashes_.size() - 1 || item->value == 0) continue;
    features_.push_back({FeatureKey(hashes_[item->field + 1], item->index), item->field});
    weights_.push_back(SparseWeight(item->value));
  }
}

}  // namespace rowhouse
