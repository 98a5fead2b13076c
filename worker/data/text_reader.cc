#include "worker/data/text_reader.h"

#include <glog/logging.h>

#include <algorithm>
#include <utility>

#include "models/text/unicode.h"
#include "ps/base/fail.h"
#include "worker/data/fasttext_rows.h"
#include "worker/data/formats.h"
#include "worker/data/table_layout.h"
#include "worker/data/tag_cells.h"

namespace rowhouse {
namespace {

bool IsMultiHot(std::span<const std::string> tags) {
  return tags.size() > 2 &&
         std::ranges::all_of(tags, [](const std::string& tag) { return tag == "0" || tag == "1"; });
}

// What is known of one file.
TextFormat FormatOf(LineQueue& lines, TextFormat format, TokenizerKind tokenizer) {
  format.input_format = RecognizeFormat(lines, format);
  if (tokenizer == TokenizerKind::kBenchmark && !format.NamesColumns() &&
      format.input_format != InputFormat::kJsonLines) {
    format.tag_column = '1';
    format.text_columns = {"3"};
  }
  return format;
}

}  // namespace

TextReader::TextReader(TextFormat format, TokenizerKind tokenizer)
    : format_(std::move(format)), tokenizer_(tokenizer) {}

void TextReader::Read(const TextInput& input, const Visitor& visit) {
  if (input.kind != TextInput::Kind::kLabelled) return ReadOfTag(input, visit);
  LineQueue lines{WithJsonArrays(LineReader(input.path), format_)};
  const TextFormat format = FormatOf(lines, format_, tokenizer_);
  const bool is_a_guess = format.LeavesLayoutOpen() && !LooksLikeATable(lines);
  LOG_IF(WARNING, format.LeavesLayoutOpen() && LabelsAreCells(lines))
      << lines.name()
      << Spell(
             ": each label runs into a separator, so what follows that is read as text; if it is "
             "another tag, give $tag_separator");
  const std::string hint = is_a_guess ? HintAtLayout(lines) : "";
  try {
    ReadLabelled(lines, format, visit);
  } catch (const InputError& error) {
    throw InputError(error.what() + hint);
  }
}

void TextReader::ReadLabelled(LineQueue& lines, const TextFormat& format, const Visitor& visit) {
  const std::unique_ptr<RowSource> rows = OpenRows(lines, format);
  if (!rows) return;
  NoteLayout(rows->Describe(), lines.name());
  const bool has_label_words = format.input_format == InputFormat::kFastText;
  for (RawRow row; rows->Next(row);) {
    if (row.blank) continue;
    const Place place{.file = lines.name(), .line = row.line};
    const bool lists_tags = TakeTags(row, !has_label_words && !format.as_first_release);
    if (lists_tags && IsMultiHot(tags_) && !format.as_first_release) {
      Fail<InputError>(
          "{}:{}: the tags are a list of zeros and ones, which has no names; list those that "
          "apply, or give each a column of its own",
          place.file, place.line);
    }
    if (has_label_words && std::ranges::any_of(tags_, HasTableSeparator))
      badly_separated_.Add(place);
    if (!tags_.empty() || (lists_tags && format.keeps_untagged)) {
      visit({.tags = tags_, .text = row.text, .place = place});
    } else {
      (lists_tags ? unwanted_ : untagged_).Add(place);
    }
  }
}

void TextReader::ReadOfTag(const TextInput& input, const Visitor& visit) {
  const bool by_line = input.kind == TextInput::Kind::kFileOfTag;
  NoteLayout(by_line ? "a file for each tag, with a text on each line"
                     : "a folder for each tag, with a text in each file",
             input.path.parent_path());
  tags_.clear();
  AddTag(input.tag());
  for (const Path& file : by_line ? std::vector{input.path} : InputFiles(input.path)) {
    LineQueue lines{LineReader(file)};
    std::string whole;
    while (const std::optional<std::string_view> line = lines.Next()) {
      if (!by_line) whole.append(*line) += '\n';
      if (by_line && !Strip(*line).empty())
        visit({tags_, *line, {lines.name(), lines.line_number()}});
      if (whole.size() > LineQueue::kLongestRow) {
        Fail<InputError>("{}: the text is over {} MiB, the most that one may have; shorten it",
                         lines.name(), LineQueue::kLongestRow >> 20);
      }
    }
    if (!by_line) visit({tags_, whole, {lines.name(), 1}});
  }
}

void TextReader::NoteLayout(std::string layout, const std::string& file) {
  if (std::ranges::count(notes_, layout, &Note::layout) == 0)
    notes_.push_back({std::move(layout), file});
}

bool TextReader::TakeTags(const RawRow& row, bool may_be_lists) {
  const std::string& separator = format_.tag_separator;
  tags_.clear();
  bool lists_tags = row.lists_tags;
  for (std::string_view cell : row.tags) {
    if (const auto list =
            may_be_lists && !row.lists_tags ? ParseTagList(Strip(cell)) : std::nullopt) {
      for (const std::string& tag : *list) AddTag(tag);
      lists_tags = true;
      continue;
    }
    for (size_t end = 0; !separator.empty() && (end = cell.find(separator)) < cell.size();) {
      AddTag(cell.substr(0, end));
      cell.remove_prefix(end + separator.size());
    }
    AddTag(cell);
  }
  return lists_tags;
}

void TextReader::AddTag(std::string_view tag) {
  tag = Strip(tag);
  if (tag.starts_with(kLabelPrefix)) tag.remove_prefix(kLabelPrefix.size());
  if (!tag.empty()) Compose(tag, tags_.emplace_back());
}

void TextReader::Report() const {
  for (const Note& note : notes_) LOG(INFO) << note.first_file << ": " << note.layout;
  badly_separated_.Warn(Spell(
      "a tag has a comma, semicolon or bar, so the separator looks wrong; put a space after each "
      "tag, or give $input_format=csv"));
  untagged_.Warn("no tag; left out");
  unwanted_.Warn(
      Spell("no tag; left out, as only `train $input` with $encoder=bag learns from rows to which "
            "none applies"));
}

}  // namespace rowhouse
