// What one cell of a click log means.
#ifndef WORKER_DATA_CLICK_CELLS_H_
#define WORKER_DATA_CLICK_CELLS_H_

#include <optional>
#include <string>
#include <string_view>

#include "models/text/unicode.h"
#include "worker/data/tag_cells.h"

namespace rowhouse {

// In a cell that holds a JSON array, this comes before each item.
inline constexpr char kArrayMark = '\x1f';

// Whether the cell is empty, or has a word that programs write for that, such as NA or null.
bool IsMissing(std::string_view cell);

// NaN if it is missing, or is ?, - or None. Nothing if it is a word. A number may have a sign of
// currency or per cent, and groups of thousands; 1,234 alone is a fraction unless `commas_group`.
std::optional<float> NumberInCell(std::string_view cell, bool commas_group = false);

// Whether the cell can be read as a number with commas between its thousands.
bool MayGroupByCommas(std::string_view cell);

// The text that is hashed. Programs differ in how they write the same value, so 7.0 is 7, TRUE is
// true, a date at midnight is that date, and a missing one is empty.
std::string_view CanonicalValue(std::string_view cell);

// The same for a label, where also +1 is 1 and Yes is yes.
std::string CanonicalLabel(std::string_view cell);
bool IsPositiveLabel(std::string_view label);

// Visits the items that are not missing: of a JSON array, of a list as Python prints it, or else
// those between separators.
template <typename Visitor>
void ForEachItem(std::string_view cell, char separator, const Visitor& visit) {
  const auto take = [&](std::string_view item) {
    if (item = CanonicalValue(Strip(item)); !item.empty()) visit(item);
  };
  if (const auto items = cell.starts_with('[') ? ParseTagList(cell) : std::nullopt) {
    for (const std::string& item : *items) take(item);
    return;
  }
  if (cell.starts_with(kArrayMark)) separator = kArrayMark;
  for (size_t end = 0; end != std::string_view::npos; cell.remove_prefix(end + 1))
    take(cell.substr(0, end = cell.find(separator)));
}

}  // namespace rowhouse

#endif  // WORKER_DATA_CLICK_CELLS_H_
