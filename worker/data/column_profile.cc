#include "worker/data/column_profile.h"

#include <algorithm>

#include "models/text/tokenizer.h"
#include "models/text/unicode.h"
#include "models/text/vocabulary.h"

namespace rowhouse {
namespace {

size_t CountWords(std::string_view text) {
  return Tokenizer(TokenizerKind::kUnicode).Split(text).size();
}

}  // namespace

ColumnProfile ProfileOf(size_t column, std::span<const Record> rows) {
  ColumnProfile profile;
  Vocabulary distinct;
  double words = 0;
  for (const Record& row : rows) {
    if (column >= row.fields.size() || row.fields[column].empty()) continue;
    const std::string& value = row.fields[column];
    ++profile.values;
    distinct.Add(value);
    profile.numbers += IsDigits(value);
    profile.flags += ParseFlag(value).has_value();
    if (value.find(' ') == std::string::npos && IsAscii(value)) {
      words += IsDigits(value) ? 0 : 1;
    } else {
      ++profile.spaced;
      words += static_cast<double>(CountWords(value));
    }
  }
  profile.distinct = distinct.size();
  profile.mean_words = words / static_cast<double>(std::max<size_t>(profile.values, 1));
  return profile;
}

bool IsDigits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

bool HasFewWords(std::string_view text) { return CountWords(text) <= ColumnProfile::kProseWords; }

}  // namespace rowhouse
