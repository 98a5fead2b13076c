// Scores as `rowhouse infer` prints them. `names` is null for a model that knows only ids.
#ifndef MODELS_EXPORT_EVALUATION_REPORT_H_
#define MODELS_EXPORT_EVALUATION_REPORT_H_

#include <cstdint>
#include <optional>
#include <string>

#include "models/export/evaluation.h"
#include "models/text/text_names.h"

namespace rowhouse {

// NAME:VALUE for each score beyond P@1, with tabs between.
std::string ScoresAsFields(const Scores& scores);
std::string ClickScoresAsFields(const ClickScores& scores);

// The scores of taking every tag that reaches a threshold.
struct Decided {
  Ranking ranking;
  Scores scores;
};
std::string DecisionsAsFields(const Decided& decided);

// A header, and a line for each tag that an example has or was given, the commonest first.
std::string TagTable(const Scores& scores, const TextNames* names);

// One object, without a newline. With `decided`, the figures for each tag come from it, and not
// from `scores`.
std::string ScoresAsJson(uint32_t epoch, const Scores& scores, const TextNames* names, bool per_tag,
                         const std::optional<Decided>& decided);

}  // namespace rowhouse

#endif  // MODELS_EXPORT_EVALUATION_REPORT_H_
