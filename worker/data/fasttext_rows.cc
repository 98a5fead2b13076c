#include "worker/data/fasttext_rows.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "models/text/unicode.h"
#include "ps/base/fail.h"

namespace rowhouse {
namespace {

constexpr size_t kNotFound = std::string_view::npos;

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

size_t FindLabel(std::string_view line, std::string_view prefix = kLabelPrefix) {
  size_t at = line.find(prefix);
  while (at != kNotFound && !StartsAWord(line, at)) at = line.find(prefix, at + 1);
  return at;
}

// The bytes of a name in quotes that starts the text, with those; or 0.
size_t QuotedSize(std::string_view text) {
  if (!text.starts_with('"')) return 0;
  const size_t close = text.find('"', 1);
  return close != kNotFound && FirstWord(text.substr(close + 1)).empty() ? close + 1 : 0;
}

// Lines that were written as a table of one column are in quotes if they have a comma.
std::string_view Unquoted(std::string_view line) {
  const bool is_quoted = line.size() >= 2 && line.starts_with('"') && line.ends_with('"');
  if (!is_quoted) return line;
  const std::string_view inside = line.substr(1, line.size() - 2);
  for (size_t at = inside.find('"'); at != kNotFound; at = inside.find('"', at + 2)) {
    if (!inside.substr(at).starts_with("\"\"")) return line;
  }
  return inside;
}

class FastTextSource : public RowSource {
 public:
  FastTextSource(LineQueue& lines, TextFormat format) : lines_(lines), format_(std::move(format)) {}

  bool Next(RawRow& row) override {
    const std::optional<std::string_view> line = lines_.Next();
    if (!line) return false;
    row.Reset(lines_.line_number());
    std::string_view rest = Unquoted(Strip(*line));
    row.blank = rest.empty();
    text_.clear();
    if (format_.input_format == InputFormat::kTagFirst) {
      row.tags.push_back(FirstWord(rest));
      row.text = Strip(rest.substr(row.tags.back().size()));
      return true;
    }
    for (size_t at = 0; (at = FindLabel(rest, format_.label_prefix)) != kNotFound;) {
      text_ += rest.substr(0, at);
      rest.remove_prefix(at + format_.label_prefix.size());
      row.tags.push_back(TakeTag(rest));
      rest = Strip(rest);
    }
    row.text = text_.empty() ? rest : Strip(text_ += rest);
    return true;
  }

  std::string Describe() const override {
    if (format_.input_format == InputFormat::kTagFirst)
      return "the tag is the first word of each line";
    return "fastText's format; the tags are the words that start with " + format_.label_prefix;
  }

 private:
  // Takes what follows a prefix.
  std::string_view TakeTag(std::string_view& rest) const {
    std::string_view tag = FirstWord(rest);
    if (const size_t quoted = QuotedSize(rest); quoted > 0 && !format_.as_first_release) {
      tag = rest.substr(1, quoted - 2);
      rest.remove_prefix(quoted);
      return tag;
    }
    // The next label may follow without a space.
    if (!format_.as_first_release) tag = tag.substr(0, tag.find(format_.label_prefix));
    rest.remove_prefix(tag.size());
    // A hashtag may end a clause.
    if (format_.label_prefix != kLabelPrefix)
      tag = tag.substr(0, tag.find_last_not_of(".,;:!?)\"") + 1);
    return tag;
  }

  LineQueue& lines_;
  const TextFormat format_;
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
      first_is_tagged = at != kNotFound;
    }
    tagged += at != kNotFound;
    tagged_at_start += at == 0 && !HasTableSeparator(FirstWord(*line));
  }
  // A table's cells may hold such words too, but its header does not.
  return 2 * (first_is_tagged ? tagged : tagged_at_start) > rows;
}

bool LabelsAreCells(LineQueue& lines) {
  std::set<std::string_view> tags;
  std::set<std::string_view> followers;
  for (LineSample sample(lines); const std::optional<std::string_view> line = sample.Next();) {
    const std::string_view word = FirstWord(*line);
    const size_t end = word.find_first_of(",;|");
    if (line->rfind(kLabelPrefix) != 0 || end == kNotFound || end + 1 == word.size()) return false;
    tags.insert(word.substr(kLabelPrefix.size(), end - kLabelPrefix.size()));
    followers.insert(word.substr(end + 1));
  }
  // What follows the separator is text, and not a second tag, if it varies more than the tags do
  // and is seldom one of them.
  const auto is_a_tag = [&](std::string_view word) { return tags.contains(word); };
  return followers.size() > tags.size() &&
         4 * std::ranges::count_if(followers, is_a_tag) < std::ssize(followers);
}

bool HasHashtags(LineQueue& lines) {
  ptrdiff_t balance = 0;
  for (LineSample sample(lines); const std::optional<std::string_view> line = sample.Next();)
    balance += FindLabel(*line, "#") != kNotFound ? 1 : -1;
  return balance > 0;
}

std::string HintAtLayout(LineQueue& lines) {
  if (HasHashtags(lines))
    return Spell("; if the words with # are the tags, give $label_prefix='#'");
  size_t rows = 0;
  std::set<std::string_view> first_words;
  for (LineSample sample(lines); const std::optional<std::string_view> line = sample.Next(); ++rows)
    first_words.insert(FirstWord(*line));
  if (first_words.size() < 2 || 3 * first_words.size() > 2 * rows) return "";
  return Spell("; if the first word is the tag, give $input_format=tag_first");
}

std::unique_ptr<RowSource> FastTextRows(LineQueue& lines, const TextFormat& format) {
  return std::make_unique<FastTextSource>(lines, format);
}

std::string_view WithoutLeadingLabels(std::string_view line) {
  while ((line = Strip(line)).starts_with(kLabelPrefix)) line.remove_prefix(FirstWord(line).size());
  return line;
}

}  // namespace rowhouse
