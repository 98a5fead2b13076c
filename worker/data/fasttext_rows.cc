#include "worker/data/fasttext_rows.h"

#include <algorithm>
#include <string>

#include "models/text/unicode.h"

namespace rowhouse {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// The bytes of the space that starts the text, or 0. Editors and input methods put in the wide
// ones.
size_t SpaceAt(std::string_view text) {
  if (static_cast<uint8_t>(text[0]) <= ' ') return 1;
  if (static_cast<uint8_t>(text[0]) < 0x80) return 0;
  for (const std::string_view space : {"\u00A0", "\u3000"}) {
    if (text.starts_with(space)) return space.size();
  }
  return 0;
}

std::string_view FirstWord(std::string_view text) {
  size_t size = 0;
  while (size < text.size() && SpaceAt(text.substr(size)) == 0) ++size;
  return text.substr(0, size);
}

bool StartsAWord(std::string_view line, size_t at) {
  for (size_t size = 1; size <= std::min<size_t>(at, 3); ++size) {
    if (SpaceAt(line.substr(at - size)) == size) return true;
  }
  return at == 0;
}

size_t FindLabel(std::string_view line) {
  size_t at = line.find(kLabelPrefix);
  while (at != kNowhere && !StartsAWord(line, at)) at = line.find(kLabelPrefix, at + 1);
  return at;
}

// Lines that were written as a table of one column are in quotes if they have a comma.
std::string_view Unquoted(std::string_view line) {
  const bool is_quoted = line.size() >= 2 && line.starts_with('"') && line.ends_with('"');
  if (!is_quoted) return line;
  const std::string_view inside = line.substr(1, line.size() - 2);
  for (size_t at = inside.find('"'); at != kNowhere; at = inside.find('"', at + 2)) {
    if (!inside.substr(at).starts_with("\"\"")) return line;
  }
  return inside;
}

class FastTextSource : public RowSource {
 public:
  explicit FastTextSource(LineQueue& lines) : lines_(lines) {}

  bool Next(RawRow& row) override {
    const std::optional<std::string_view> line = lines_.Next();
    if (!line) return false;
    row.Reset(lines_.line_number());
    std::string_view rest = Unquoted(Strip(*line));
    row.blank = rest.empty();
    text_.clear();
    for (size_t at = FindLabel(rest); at != kNowhere; at = FindLabel(rest)) {
      text_ += rest.substr(0, at);
      row.tags.push_back(FirstWord(rest.substr(at)));
      rest = Strip(rest.substr(at + row.tags.back().size()));
    }
    row.text = text_.empty() ? rest : Strip(text_ += rest);
    return true;
  }

  std::string Describe() const override {
    return "fastText's format; the tags are the words that start with __label__";
  }

 private:
  LineQueue& lines_;
  std::string text_;
};

}  // namespace

bool HasTableSeparator(std::string_view tag) {
  return std::ranges::any_of(tag, [](char c) { return c == ',' || c == ';' || c == '|'; });
}

bool LooksLikeFastText(LineQueue& lines) {
  size_t rows = 0;
  size_t tagged = 0;
  size_t tagged_at_start = 0;
  bool first_is_tagged = false;
  for (LineSample sample(lines); const std::optional<std::string_view> line = sample.Next();) {
    const size_t at = FindLabel(Unquoted(*line));
    if (rows++ == 0) {
      if (at == 0) return true;
      first_is_tagged = at != kNowhere;
    }
    tagged += at != kNowhere;
    tagged_at_start += at == 0 && !HasTableSeparator(FirstWord(*line));
  }
  // A table's cells may hold such words too, but its header does not.
  return 2 * (first_is_tagged ? tagged : tagged_at_start) > rows;
}

std::unique_ptr<RowSource> FastTextRows(LineQueue& lines) {
  return std::make_unique<FastTextSource>(lines);
}

std::string_view WithoutLeadingLabels(std::string_view line) {
  while ((line = Strip(line)).starts_with(kLabelPrefix)) line.remove_prefix(FirstWord(line).size());
  return line;
}

}  // namespace rowhouse
