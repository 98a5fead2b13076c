#include "tools/cli/text_flags.h"

#include <algorithm>
#include <array>

#include "models/text/unicode.h"
#include "tools/cli/flags.h"

DEFINE_string(input, "", "labelled text: a file, a folder or a pattern such as 'part-*.csv'");
DEFINE_string(test_input, "",
              "labelled text on which to measure accuracy: a file, a folder or a pattern");
DEFINE_string(input_format, "auto",
              "auto, csv (commas, semicolons or bars), tsv, fasttext or jsonl");
DEFINE_string(text_column, "",
              "the text's columns, by name or number from 1, with commas; recognised if not given");
DEFINE_string(tag_column, "",
              "the tag's column, by name or number from 1; recognised if not given");
DEFINE_string(tag_separator, "", "what stands between several tags in one cell, such as '|'");
DEFINE_string(tokenizer, "unicode",
              "unicode, or benchmark for the tokens and columns (1 and 3) of text2paddle.py");

namespace rowhouse {
namespace {

std::vector<std::string> TextColumns() {
  std::vector<std::string> columns;
  if (FLAGS_text_column.empty()) return columns;
  const std::string_view list = FLAGS_text_column;
  for (size_t start = 0; start <= list.size();) {
    const size_t end = std::min(list.find(',', start), list.size());
    const std::string_view column = Strip(list.substr(start, end - start));
    if (column.empty() || std::ranges::count(columns, column) > 0) {
      RefuseFlag("text_column", "name each column once, as in title,body or 2,3");
    }
    columns.emplace_back(column);
    start = end + 1;
  }
  return columns;
}

}  // namespace

FlagNames UntaggedTextFlags() { return {"input_format", "text_column"}; }

FlagNames TextFormatFlags() {
  return AllOf({UntaggedTextFlags(), {"tag_column", "tag_separator"}});
}

TextFormat TextFormatFromFlags() {
  constexpr std::array kFormats = {InputFormat::kAuto, InputFormat::kCsv, InputFormat::kTsv,
                                   InputFormat::kFastText, InputFormat::kJsonLines};
  const size_t choice =
      CheckFlagChoice("input_format", {"auto", "csv", "tsv", "fasttext", "jsonl"});
  TextFormat format{.input_format = kFormats[choice],
                    .tag_column = std::string(Strip(FLAGS_tag_column)),
                    .text_columns = TextColumns(),
                    .tag_separator = FLAGS_tag_separator};
  if (format.input_format == InputFormat::kFastText && format.NamesColumns()) {
    RefuseFlag("input_format", "that format has no columns; leave out the flags that name them");
  }
  return format;
}

FlagNames TextFlags() { return AllOf({{"input", "test_input"}, TextFormatFlags(), {"tokenizer"}}); }

TextOptions TextOptionsFromFlags() {
  CheckFlagChoice("tokenizer", {TokenizerName(TokenizerKind::kUnicode),
                                TokenizerName(TokenizerKind::kBenchmark)});
  return {.input = FLAGS_input,
          .test_input = FLAGS_test_input,
          .format = TextFormatFromFlags(),
          .tokenizer = *TokenizerNamed(FLAGS_tokenizer)};
}

}  // namespace rowhouse
