#ifndef TOOLS_CLI_ANSWER_PRINTER_H_
#define TOOLS_CLI_ANSWER_PRINTER_H_

#include <span>
#include <string>
#include <vector>

#include "models/export/explanation.h"
#include "models/family.h"

namespace rowhouse {

// Prints `predict`'s line for each text: with tabs, or as JSON.
class AnswerPrinter {
 public:
  AnswerPrinter(const SavedModel& model, bool json);

  // `words` has a list for each tag, or is empty.
  void PrintTags(std::span<const ScoredTag> best,
                 std::span<const std::vector<WeighedWord>> words = {});
  void PrintVector(std::span<const float> vector);
  void PrintProbability(float probability);

 private:
  void AppendNumber(float number);
  void AppendWords(std::span<const WeighedWord> words);
  void EndLine();

  const bool json_;
  std::vector<std::string> openings_;  // by tag, all that comes before its score
  std::string line_;
};

}  // namespace rowhouse

#endif  // TOOLS_CLI_ANSWER_PRINTER_H_
