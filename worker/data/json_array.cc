#include "worker/data/json_array.h"

#include <utility>

#include "models/text/unicode.h"

namespace rowhouse {

bool JsonArraySplitter::Starts(std::string_view text) {
  text = Strip(text);
  return text.starts_with('[') && Strip(text.substr(1)).starts_with('{');
}

void JsonArraySplitter::Rewrite(std::string& text, size_t from) {
  const std::string piece = text.substr(from);
  text.resize(from);
  for (const char c : piece) {
    if (!in_string_) {
      AddStructure(c, text);
      continue;
    }
    text += c;
    in_string_ = after_backslash_ || c != '"';
    after_backslash_ = !after_backslash_ && c == '\\';
  }
}

void JsonArraySplitter::AddStructure(char c, std::string& out) {
  if (c == '\r') return;
  if (c == '\n' && depth_ > 1) {
    ++held_newlines_;
    out += ' ';
    return;
  }
  const bool opens = c == '[' || c == '{';
  const bool closes = c == ']' || c == '}';
  const bool is_the_arrays_own =
      (c == '[' && depth_ == 0) || ((c == ',' || c == ']') && depth_ == 1);
  depth_ += (opens ? 1 : 0) - (closes ? 1 : 0);
  in_string_ = c == '"';
  if (is_the_arrays_own || (c == '\n' && std::exchange(line_ended_, false))) return;
  out += c;
  if (closes && depth_ == 1) out.append(1 + std::exchange(held_newlines_, 0), '\n');
  if (opens || closes) line_ended_ = closes && depth_ == 1;
}

}  // namespace rowhouse
