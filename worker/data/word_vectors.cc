#include "worker/data/word_vectors.h"

#include <glog/logging.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include "ps/base/fail.h"
#include "worker/data/input_files.h"
#include "worker/data/line_reader.h"
#include "worker/data/parse_number.h"
#include "worker/data/text_format.h"

namespace rowhouse {
namespace {

constexpr uint32_t kMostAddedWords = 200'000;

void SplitAtBlanks(std::string_view line, std::vector<std::string_view>& fields) {
  fields.clear();
  while (!line.empty()) {
    const size_t end =
        std::ranges::find_if(line, [](char c) { return c == ' ' || c == '\t'; }) - line.begin();
    if (end > 0) fields.push_back(line.substr(0, end));
    line.remove_prefix(std::min(end + 1, line.size()));
  }
}

std::optional<uint32_t> ParseCount(std::string_view text) {
  uint32_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  return end == text.end() && error == std::errc() ? std::optional(count) : std::nullopt;
}

// Whether a file's first line gives the number of vectors and their width, and is no vector.
bool IsHeading(std::span<const std::string_view> fields) {
  return fields.size() == 2 && ParseCount(fields[0]) && ParseCount(fields[1]);
}

uint32_t WidthBy(std::span<const std::string_view> first_line, const Place& place) {
  const uint32_t width =
      IsHeading(first_line) ? ParseCount(first_line[1]).value_or(0) : first_line.size() - 1;
  if (width == 0)
    Fail<InputError>("{}:{}: no numbers; give a .vec file, as text", place.file, place.line);
  return width;
}

void ParseVector(std::span<const std::string_view> fields, uint32_t width, const Place& place,
                 Floats& vector) {
  // Some files have a few names with spaces in them.
  const auto is_number = [](std::string_view field) { return ParseNumber(field).has_value(); };
  if (fields.size() <= width ||
      std::ranges::any_of(fields.subspan(1, fields.size() - width - 1), is_number)) {
    Fail<InputError>(
        "{}:{}: {} numbers after the word, where a vector has {}; give a whole .vec file, as text",
        place.file, place.line, fields.size() - 1, width);
  }
  vector.clear();
  for (const std::string_view field : fields.last(width)) {
    vector.push_back(ParseNumber(field).value_or(NAN));
    if (!std::isfinite(vector.back()))
      Fail<InputError>("{}:{}: {} is no finite number; give a whole .vec file, as text", place.file,
                       place.line, Quote(field));
  }
}

}  // namespace

WordVectors::WordVectors(const Path& file, TokenizerKind tokenizer) {
  LineReader lines(file);
  Tokenizer splitter(tokenizer);
  std::optional<uint32_t> announced;
  uint64_t count = 0;
  std::vector<std::string_view> fields;
  Floats vector;
  while (const std::optional<std::string_view> line = lines.Next()) {
    SplitAtBlanks(*line, fields);
    if (fields.empty()) continue;
    if (width_ == 0) {
      width_ = WidthBy(fields, {lines.name(), lines.line_number()});
      if (IsHeading(fields)) {
        announced = ParseCount(fields[0]);
        continue;
      }
    }
    ParseVector(fields, width_, {lines.name(), lines.line_number()}, vector);
    ++count;
    const auto keep = [&](Vectors& kept, std::string_view name) {
      if (kept.names.Add(name) * size_t{width_} == kept.values.size())
        kept.values.insert(kept.values.end(), vector.begin(), vector.end());
    };
    if (fields.size() > width_ + 1) continue;
    if (fields[0].starts_with(kLabelPrefix)) {
      keep(tags_, fields[0].substr(kLabelPrefix.size()));
    } else if (const auto tokens = splitter.Split(fields[0]); tokens.size() == 1) {
      keep(words_, tokens[0]);
    }
  }
  if (count == 0 || count != announced.value_or(count)) {
    Fail<InputError>("{}:{}: the file ends after {} vectors{}; copy it again", lines.name(),
                     std::max<uint64_t>(lines.line_number(), 1), count,
                     announced ? fmt::format(", and its first line says {}", *announced) : "");
  }
}

void WordVectors::AddCommonWords(Vocabulary& words) const {
  uint32_t found = 0;
  for (uint32_t id = 0; id < words.size(); ++id) found += words_.names.Find(words.Name(id)) ? 1 : 0;
  const std::string note =
      Spell("$pretrained_vectors has {} of the data's {} words", found, words.size());
  LOG_IF(INFO, found > 0) << note;
  LOG_IF(WARNING, found == 0) << note << "; is it of another language?";
  for (uint32_t id = 0; id < std::min(words_.names.size(), kMostAddedWords); ++id)
    words.Add(words_.names.Name(id));
}

TableValues WordVectors::Vectors::For(const char* table, const Vocabulary& wanted,
                                      size_t width) const {
  TableValues found{table, width};
  for (uint32_t id = 0; id < wanted.size(); ++id) {
    const std::optional<uint32_t> row = names.Find(wanted.Name(id));
    if (!row) continue;
    found.keys.push_back(id);
    found.values.insert(found.values.end(), &values[*row * width], &values[*row * width] + width);
  }
  return found;
}

std::vector<TableValues> WordVectors::WeightsFor(const TextNames& names) const {
  return {words_.For("text_emb", names.words, width_), tags_.For("tag_emb", names.tags, width_)};
}

}  // namespace rowhouse
