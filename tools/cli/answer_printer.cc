#include "tools/cli/answer_printer.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cstdio>

#include "models/export/json_file.h"
#include "models/export/tag_name.h"

namespace rowhouse {

AnswerPrinter::AnswerPrinter(const SavedModel& model, bool json)
    : json_(json), openings_(model.shape().tags) {
  for (uint32_t tag = 0; tag < openings_.size(); ++tag) {
    const std::string name = TagName(model.names(), tag);
    if (json_) {
      openings_[tag] = fmt::format(R"({{"tag":{},"score":)", JsonString(name));
    } else {
      AppendEscaped(name, openings_[tag]);
      openings_[tag] += '\t';
    }
  }
}

void AnswerPrinter::PrintTags(std::span<const ScoredTag> best,
                              std::span<const std::vector<WeighedWord>> words) {
  line_ = json_ ? "[" : "";
  for (size_t i = 0; i < best.size(); ++i) {
    if (i > 0) line_ += json_ ? ',' : '\t';
    line_ += openings_[best[i].tag];
    AppendNumber(best[i].score);
    if (!words.empty()) AppendWords(words[i]);
    if (json_) line_ += '}';
  }
  EndLine();
}

void AnswerPrinter::PrintVector(std::span<const float> vector) {
  line_ = json_ ? "[" : "";
  for (size_t i = 0; i < vector.size(); ++i) {
    if (i > 0) line_ += json_ ? ',' : ' ';
    AppendNumber(vector[i]);
  }
  EndLine();
}

void AnswerPrinter::PrintProbability(float probability) {
  line_.clear();
  AppendNumber(probability);
  line_ += '\n';
  std::fwrite(line_.data(), 1, line_.size(), stdout);
}

void AnswerPrinter::AppendNumber(float number) {
  std::array<char, 48> digits;
  line_.append(
      digits.data(),
      std::to_chars(digits.begin(), digits.end(), number, std::chars_format::fixed, 6).ptr);
}

// No tokeniser leaves white space in a word.
void AnswerPrinter::AppendWords(std::span<const WeighedWord> words) {
  line_ += json_ ? R"(,"words":[)" : "\t";
  for (size_t i = 0; i < words.size(); ++i) {
    if (i > 0) line_ += json_ ? ',' : ' ';
    if (!json_) {
      line_ += words[i].word;
      continue;
    }
    line_ += fmt::format(R"({{"word":{},"weight":)", JsonString(words[i].word));
    AppendNumber(words[i].weight);
    line_ += '}';
  }
  if (json_) line_ += ']';
}

void AnswerPrinter::EndLine() {
  line_ += json_ ? "]\n" : "\n";
  std::fwrite(line_.data(), 1, line_.size(), stdout);
}

}  // namespace rowhouse
