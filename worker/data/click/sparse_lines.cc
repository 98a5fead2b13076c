#include "worker/data/click/sparse_lines.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "ps/base/fail.h"
#include "worker/data/click/cells.h"

namespace rowhouse {
namespace {

std::string_view TakeWord(std::string_view& text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t'; };
  const auto* const first = std::ranges::find_if_not(text, is_space);
  const auto* const end = std::find_if(first, text.end(), is_space);
  text = {end, text.end()};
  return {first, end};
}

std::optional<SparseItem> ParseItem(std::string_view word, ClickLayout layout) {
  SparseItem item;
  if (layout == ClickLayout::kLibffm) {
    const auto [end, error] = std::from_chars(word.begin(), word.end(), item.field);
    if (error != std::errc() || end == word.end() || *end != ':') return std::nullopt;
    word = {end + 1, word.end()};
  }
  const size_t colon = word.find(':');
  if (colon == 0 || colon == std::string_view::npos) return std::nullopt;
  item.index = word.substr(0, colon);
  item.value = NumberInCell(word.substr(colon + 1)).value_or(NAN);
  return std::isfinite(item.value) ? std::optional(item) : std::nullopt;
}

class SparseRows final : public CellRows {
 public:
  explicit SparseRows(LineQueue& lines) : lines_(lines) {}

  bool Next(CellRow& row) override {
    while (const std::optional<std::string_view> line = lines_.Next()) {
      SplitSparseLine(*line, row);
      row.line = lines_.line_number();
      if (!row.cells[0].empty() || !row.cells[1].empty()) return true;
    }
    return false;
  }

 private:
  LineQueue& lines_;
};

}  // namespace

void SplitSparseLine(std::string_view line, CellRow& row) {
  line = Strip(line);
  line = line.substr(0, line.starts_with('#') ? 0 : line.find(" #"));
  std::string_view rest = line;
  const std::string_view first = TakeWord(rest);
  const bool has_label = first.find(':') == std::string_view::npos;
  row.cells.resize(2);
  row.cells[0] = has_label ? first : "";
  row.cells[1] = has_label ? rest : line;
}

ClickLayout SparseLayoutOf(LineQueue& lines) {
  size_t libsvm = 0;
  size_t libffm = 0;
  size_t others = 0;
  CellRow row;
  for (LineSample sample(lines); const std::optional<std::string_view> line = sample.Next();) {
    SplitSparseLine(*line, row);
    others += NumberInCell(row.cells[0]) ? 0 : 2;
    for (std::string_view rest = row.cells[1], word; !(word = TakeWord(rest)).empty();)
      ++(ParseItem(word, ClickLayout::kLibsvm)   ? libsvm
         : ParseItem(word, ClickLayout::kLibffm) ? libffm
                                                 : others);
  }
  // A few bad items are left for the reader to name.
  if (libsvm + libffm <= 4 * others) return ClickLayout::kTable;
  return libffm > libsvm ? ClickLayout::kLibffm : ClickLayout::kLibsvm;
}

std::unique_ptr<CellRows> SparseCells(LineQueue& lines) {
  return std::make_unique<SparseRows>(lines);
}

std::optional<SparseItem> TakeSparseItem(std::string_view& rest, ClickLayout layout,
                                         const Place& place) {
  std::string_view word = TakeWord(rest);
  // It groups the rows for ranking, and is no feature.
  if (word.starts_with("qid:")) word = TakeWord(rest);
  if (word.empty()) return std::nullopt;
  const std::optional<SparseItem> item = ParseItem(word, layout);
  if (!item) {
    Fail<InputError>(
        "{}:{}: {} is not {}index:value, with a finite number for the value; mend the line",
        place.file, place.line, Quote(word), layout == ClickLayout::kLibffm ? "field:" : "");
  }
  return item;
}

}  // namespace rowhouse
