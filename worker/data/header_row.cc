#include "worker/data/header_row.h"

#include <algorithm>
#include <iterator>

#include "worker/data/column_names.h"
#include "worker/data/column_profile.h"
#include "worker/data/tag_cells.h"

namespace rowhouse {

HeaderSigns HeaderSignsOf(const Record& record, std::span<const Record> below,
                          const TextFormat& format) {
  const std::vector<std::string>& names = record.fields;
  std::vector<std::string> given = format.text_columns;
  std::ranges::copy(ListedColumns(format.tag_column, names), std::back_inserter(given));
  std::erase_if(given, [](const std::string& name) { return name.empty() || IsDigits(name); });
  const auto is_there = [&](const std::string& name) { return !FindColumns(names, name).empty(); };
  if (!given.empty() && std::ranges::all_of(given, is_there)) return HeaderSigns::kStrong;

  // Names above columns of zeros and ones.
  size_t over_flags = 0;
  for (size_t column = 0; column < names.size(); ++column) {
    const auto has_flag = [&](const Record& row) {
      return column < row.fields.size() && ParseFlag(row.fields[column]);
    };
    over_flags += !names[column].empty() && !has_flag(record) &&
                  std::ranges::any_of(below, has_flag) && ProfileOf(column, below).IsFlag();
  }
  if (over_flags > 1) return HeaderSigns::kWeak;

  const auto common = std::ranges::count_if(names, [](const std::string& name) {
    return IsNameAmong(kUsualTagNames, name) || IsNameAmong(kUsualTextNames, name);
  });
  if (common == 0 || SharesAValue(record, below)) return HeaderSigns::kNone;
  if (common > 1) return HeaderSigns::kStrong;
  return std::ranges::all_of(names, HasFewWords) ? HeaderSigns::kWeak : HeaderSigns::kNone;
}

bool SharesAValue(const Record& record, std::span<const Record> below) {
  return std::ranges::any_of(below, [&](const Record& other) {
    if (other.fields == record.fields) return false;
    for (size_t i = 0; i < std::min(record.fields.size(), other.fields.size()); ++i) {
      if (!record.fields[i].empty() && record.fields[i] == other.fields[i]) return true;
    }
    return false;
  });
}

bool FirstRowStandsOut(const TableSample& table, const Columns& columns) {
  if (table.rows.size() < 3 || !columns.tag) return false;
  const size_t tag_column = *columns.tag;
  const auto stands_out = [&](const Record& row) {
    const std::string& tag = row.fields[tag_column];
    const auto has_tag = [&](const Record& other) { return other.fields[tag_column] == tag; };
    const auto is_short = [&](size_t column) { return HasFewWords(row.fields[column]); };
    return !tag.empty() && !IsDigits(tag) && std::ranges::count_if(table.rows, has_tag) == 1 &&
           std::ranges::all_of(columns.text, is_short);
  };
  if (!stands_out(table.rows[0])) return false;
  const std::span<const Record> others = table.rows.subspan(1);
  const ColumnProfile tags = ProfileOf(tag_column, others);
  if (tags.numbers == tags.values) return true;
  // If it were a row of data, some of the others would stand out in the same way.
  constexpr size_t kOneIn = 50;
  return tags.Repeats() && kOneIn * std::ranges::count_if(others, stands_out) <= others.size();
}

}  // namespace rowhouse
