#include "worker/data/tag_cells.h"

#include <strings.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "models/text/unicode.h"
#include "ps/base/fail.h"

namespace rowhouse {
namespace {

// Takes a string in either kind of quotes. Its escapes are JSON's, and \' too.
std::optional<std::string> TakeQuotedItem(std::string_view& text) {
  std::string json = "\"";
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[i] == text[0]) {
      text.remove_prefix(i + 1);
      const nlohmann::json item =
          nlohmann::json::parse(json + '"', nullptr, /*allow_exceptions=*/false);
      return item.is_string() ? item.get<std::string>() : json.substr(1);
    }
    const bool escaped = text[i] == '\\' && i + 1 < text.size();
    i += escaped ? 1 : 0;
    if (text[i] == '"' || (escaped && text[i] != '\'')) json += '\\';
    json += text[i];
  }
  return std::nullopt;
}

std::optional<std::string> TakePlainItem(std::string_view& text) {
  if (text[0] == '"' || text[0] == '\'') return TakeQuotedItem(text);
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(number.size());
  return number.empty() ? std::nullopt : std::optional(std::string(number));
}

// NumPy 2 prints an item as np.str_('a').
std::optional<std::string> TakeItem(std::string_view& text) {
  const size_t open = text.find('(');
  if (!text.starts_with("np.") || open >= text.size() - 1) return TakePlainItem(text);
  text.remove_prefix(open + 1);
  std::optional<std::string> item = TakePlainItem(text);
  if (!text.starts_with(')')) return std::nullopt;
  text.remove_prefix(1);
  return item;
}

}  // namespace

std::optional<std::vector<std::string>> ParseTagList(std::string_view cell) {
  if (cell == "set()") cell = "[]";
  const auto is_inside = [&](char open, char close) {
    return cell.starts_with(open) && cell.ends_with(close);
  };
  // A number in other brackets, as in (1), is rather a name.
  const bool has_strings = cell.find_first_of("'\"") != std::string_view::npos || cell.size() == 2;
  if (!is_inside('[', ']') && !(has_strings && (is_inside('(', ')') || is_inside('{', '}'))))
    return std::nullopt;
  std::vector<std::string> items;
  for (std::string_view rest = Strip(cell.substr(1, cell.size() - 2)); !rest.empty();
       rest = Strip(rest)) {
    std::optional<std::string> item = TakeItem(rest);
    if (!item) return std::nullopt;
    items.push_back(std::move(*item));
    if ((rest = Strip(rest)).starts_with(',')) rest.remove_prefix(1);
  }
  return items;
}

std::optional<bool> ParseFlag(std::string_view cell) {
  const auto is = [&](std::string_view word) {
    return cell.size() == word.size() && strncasecmp(cell.data(), word.data(), word.size()) == 0;
  };
  if (std::ranges::any_of(std::array{"1", "1.0", "true", "yes", "y", "x"}, is)) return true;
  if (std::ranges::any_of(std::array{"0", "0.0", "false", "no", "n"}, is)) return false;
  return std::nullopt;
}

bool FlagAt(std::string_view cell, std::string_view column, const Place& place) {
  if (const std::optional<bool> flag = ParseFlag(cell)) return *flag;
  Fail<InputError>("{}:{}: the tag column {} has {}; give each row a 0 or 1 in every tag column",
                   place.file, place.line, Quote(column), cell.empty() ? "no value" : Quote(cell));
}

bool AreFlags(size_t flags, size_t values) { return flags > 0 && 4 * flags >= 3 * values; }

}  // namespace rowhouse
