#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cstdio>

#include "models/export/json_file.h"
#include "models/export/model_dir.h"
#include "models/export/tag_name.h"
#include "models/families.h"
#include "tools/cli/commands.h"
#include "tools/cli/flag_groups.h"
#include "worker/data/example_lines.h"
#include "worker/job/resolve.h"

namespace rowhouse {
namespace {

// Prints a line for each text, as the flags ask.
class AnswerPrinter {
 public:
  // `names` is null for a model that knows only numbers.
  AnswerPrinter(const CommandFlags& flags, uint32_t count, const TextNames* names)
      : json_(*flags.json), threshold_(*flags.threshold), openings_(count) {
    for (uint32_t tag = 0; tag < count; ++tag) {
      const std::string name = TagName(names, tag);
      if (json_) {
        openings_[tag] = fmt::format(R"({{"tag":{},"score":)", JsonString(name));
      } else {
        AppendEscaped(name, openings_[tag]);
        openings_[tag] += '\t';
      }
    }
  }

  void Print(std::span<const ScoredTag> best) {
    line_.clear();
    if (json_) line_ += '[';
    for (size_t i = 0; i < best.size() && best[i].score >= threshold_; ++i) {
      if (i > 0) line_ += json_ ? ',' : '\t';
      line_ += openings_[best[i].tag];
      AppendScore(best[i].score);
      if (json_) line_ += '}';
    }
    line_ += json_ ? "]\n" : "\n";
    std::fwrite(line_.data(), 1, line_.size(), stdout);
  }

 private:
  void AppendScore(float score) {
    std::array<char, 16> digits;
    line_.append(
        digits.data(),
        std::to_chars(digits.begin(), digits.end(), score, std::chars_format::fixed, 6).ptr);
  }

  const bool json_;
  const double threshold_;
  std::vector<std::string> openings_;  // by tag, all that comes before its score
  std::string line_;
};

void Predict(CommandFlags& flags, const Operands& operands) {
  flags.threshold.Check();
  std::optional<Path> file;
  if (!operands.empty() && operands[0] != "-") file = operands[0];
  const Path folder = ResolveModel(*flags.model_dir);
  const std::unique_ptr<SavedModel> model = OpenModel(folder);
  const DataShape shape = model->shape();
  shape.input ? flags.every.RefuseIfGiven(UntaggedTextFlags(),
                                          "is for text, and this model takes lines of numbers")
              : CheckReadsText(model->names(), folder);
  const auto input = ExampleLines::Open(file, shape, model->names(), TextFormatOf(flags));
  AnswerPrinter printer(flags, shape.tags, model->names());
  Batch batch;
  while (const std::optional<Example> example = input->Next()) {
    batch.Add(*example);
    if (batch.examples().size() < input->batch_size() && input->RowWaiting()) continue;
    model->Rank(batch.examples(), flags.MostTags(), [&](size_t row, auto best) {
      if (best.empty() && HasFeatures(batch.examples()[row])) input->Unanswered();
      printer.Print(best);
    });
    batch.Clear();
    // `main` reports a failed write.
    if (!input->RowWaiting() && std::fflush(stdout) != 0) return;
  }
}

}  // namespace

Command PredictCommand() {
  return {.name = "predict",
          .summary = "Tag or classify each line of a file, or of standard input",
          .usage = "--model_dir=DIR [FLAGS] [FILE]",
          .example = "--model_dir=model_ --k=3 headlines.txt",
          .flags = AllOf({{"model_dir", "k", "threshold", "json"}, UntaggedTextFlags()}),
          .most_operands = 1,
          .run = Predict};
}

}  // namespace rowhouse
