#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cstdio>
#include <string>
#include <vector>

#include "models/export/inference_model.h"
#include "models/export/json_file.h"
#include "models/export/model_dir.h"
#include "models/export/net_evaluation.h"
#include "models/export/tag_ranker.h"
#include "models/export/text_model.h"
#include "tools/cli/commands.h"
#include "tools/cli/flags.h"
#include "tools/cli/number_lines.h"
#include "tools/cli/shared_flags.h"
#include "tools/cli/text_flags.h"
#include "worker/data/untagged_reader.h"

DEFINE_double(threshold, -1,
              "leave out tags whose cosine, or classes whose probability, is below this");

namespace rowhouse {
namespace {

// Prints a line for each text, as the flags ask.
class AnswerPrinter {
 public:
  // `tags` is null for the classes of a net.
  AnswerPrinter(uint32_t count, const Vocabulary* tags) : openings_(count) {
    for (uint32_t tag = 0; tag < count; ++tag) {
      const std::string name = tags ? std::string(BareTag(tags->Name(tag))) : std::to_string(tag);
      if (FLAGS_json) {
        openings_[tag] = fmt::format(R"({{"tag":{},"score":)", JsonString(name));
      } else {
        AppendEscaped(name, openings_[tag]);
        openings_[tag] += '\t';
      }
    }
  }

  void Print(std::span<const ScoredTag> best) {
    line_.clear();
    if (FLAGS_json) line_ += '[';
    for (size_t i = 0; i < best.size() && best[i].cosine >= FLAGS_threshold; ++i) {
      if (i > 0) line_ += FLAGS_json ? ',' : '\t';
      line_ += openings_[best[i].tag];
      AppendScore(best[i].cosine);
      if (FLAGS_json) line_ += '}';
    }
    line_ += FLAGS_json ? "]\n" : "\n";
    std::fwrite(line_.data(), 1, line_.size(), stdout);
  }

 private:
  void AppendScore(float cosine) {
    std::array<char, 16> digits;
    line_.append(
        digits.data(),
        std::to_chars(digits.begin(), digits.end(), cosine, std::chars_format::fixed, 6).ptr);
  }

  std::vector<std::string> openings_;  // by tag, all that comes before its score
  std::string line_;
};

void TagLines(const InferenceModel& model, UntaggedReader& input) {
  WordFinder finder(*model.names());
  TagRanker ranker(model);
  AnswerPrinter printer(model.config().tags, &model.names()->tags);
  const size_t k = MostTagsFromFlags();
  IdLists texts;
  while (const std::optional<std::string_view> line = input.Next()) {
    texts.Add(finder.Find(*line));
    if (texts.size() < TagRanker::kBatch && input.RowWaiting()) continue;
    ranker.Rank(texts, k, [&](size_t /*text*/, auto best) { printer.Print(best); });
    texts.Clear();
    // `main` reports a failed write.
    if (!input.RowWaiting() && std::fflush(stdout) != 0) return;
  }
}

void ClassifyLines(const SavedNet& net, NumberLines& input) {
  AnswerPrinter printer(net.config().classes, /*tags=*/nullptr);
  while (const std::optional<std::span<const uint32_t>> cells = input.Next()) {
    std::vector<ScoredTag> best;
    if (!cells->empty()) {
      best = BestClasses(net.Logits(std::array{Example{.words = *cells}}), MostTagsFromFlags());
      if (best.empty()) input.Refuse("the network overflows; scale the numbers as in training");
    }
    printer.Print(best);
    if (!input.LineWaiting() && std::fflush(stdout) != 0) return;
  }
}

void Predict(const Operands& operands) {
  CheckFlagRange("threshold", -1, 1);
  std::optional<Path> file;
  if (!operands.empty() && operands[0] != "-") file = operands[0];
  const Path folder = ResolveModel(FLAGS_model_dir);
  if (IsNet(folder)) {
    RefuseIfGiven(UntaggedTextFlags(), "is for text, and this model takes lines of numbers");
    const SavedNet net(folder);
    NumberLines input(file, net.config().input);
    return ClassifyLines(net, input);
  }
  const InferenceModel model = OpenTextModel(folder);
  UntaggedReader input(file, TextFormatFromFlags());
  TagLines(model, input);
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
