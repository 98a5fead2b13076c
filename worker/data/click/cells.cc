#include "worker/data/click/cells.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "worker/data/parse_number.h"

namespace rowhouse {
namespace {

bool AreDigits(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

std::string_view WithoutUnit(std::string_view cell) {
  for (const std::string_view unit : {"$", "\u20AC", "\u00A3", "\u00A5", "%"}) {
    if (cell.starts_with(unit)) return Strip(cell.substr(unit.size()));
    if (cell.ends_with(unit)) return Strip(cell.substr(0, cell.size() - unit.size()));
  }
  return cell;
}

// As in 12,345.6, where `mark` is the comma. Nothing unless there is such a group.
std::optional<float> GroupedNumber(std::string_view text, std::string_view mark) {
  const size_t first = text.find(mark);
  const size_t sign = text.starts_with('-') ? 1 : 0;
  if (first == std::string_view::npos || first == sign || first > sign + 3 || text[sign] == '0')
    return std::nullopt;
  std::string plain(text.substr(0, first));
  for (text.remove_prefix(first); text.starts_with(mark); text.remove_prefix(mark.size() + 3)) {
    const std::string_view group = text.substr(mark.size(), 3);
    if (group.size() != 3 || !AreDigits(group)) return std::nullopt;
    plain += group;
  }
  if (!text.empty() && text[0] != '.' && text[0] != ',') return std::nullopt;
  return ParseNumber(plain.append(text));
}

}  // namespace

bool MayGroupByCommas(std::string_view cell) {
  return GroupedNumber(WithoutUnit(cell), ",").has_value();
}

bool IsMissing(std::string_view cell) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "\\N", "<NA>", "#N/A"});
  return cell.empty() || (cell.size() <= 4 && !AreDigits(cell.substr(0, 1)) &&
                          std::ranges::count(kWords, cell) > 0);
}

std::optional<float> NumberInCell(std::string_view cell, bool commas_group) {
  // Most cells of a log are small counts.
  uint32_t count = 0;
  bool is_count = !cell.empty() && cell.size() <= 9;
  for (const char digit : cell.substr(0, 9)) {
    count = 10 * count + (digit - '0');
    is_count &= digit >= '0' && digit <= '9';
  }
  if (is_count) return static_cast<float>(count);
  if (IsMissing(cell) || cell == "?" || cell == "-" || cell == "None") return NAN;
  cell = WithoutUnit(cell);
  std::optional<float> number = commas_group ? GroupedNumber(cell, ",") : std::nullopt;
  if (!number) number = ParseNumber(cell);
  for (const std::string_view mark : {",", ".", " ", "'", "\u00A0", "\u202F"}) {
    if (!number) number = GroupedNumber(cell, mark);
  }
  return number;
}

std::string_view CanonicalValue(std::string_view cell) {
  constexpr size_t kDateSize = 10;
  if (cell.size() == kDateSize + 9 && cell.ends_with("00:00:00") && cell[4] == '-')
    return cell.substr(0, kDateSize);
  if (cell.size() > 5 && cell[cell.size() - 2] != '.') return cell;
  if (IsMissing(cell)) return {};
  if (cell == "True" || cell == "TRUE") return "true";
  if (cell == "False" || cell == "FALSE") return "false";
  if (cell.size() > 2 && cell.ends_with(".0") &&
      AreDigits(cell.substr(0, cell.size() - 2).substr(cell[0] == '-' ? 1 : 0)))
    cell.remove_suffix(2);
  return cell;
}

std::string CanonicalLabel(std::string_view cell) {
  if (cell.size() == 1) return std::string(cell);
  const std::optional<float> number = ParseNumber(cell);
  if (number == 1 || number == 0 || number == -1) return std::to_string(static_cast<int>(*number));
  std::string lower(cell);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const bool is_answer = lower == "yes" || lower == "no" || lower == "true" || lower == "false";
  return is_answer ? lower : std::string(CanonicalValue(cell));
}

bool IsPositiveLabel(std::string_view label) {
  return label == "1" || label == "true" || label == "yes";
}

}  // namespace rowhouse
