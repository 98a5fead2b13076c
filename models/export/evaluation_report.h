// Scores as `rowhouse infer` prints them. `names` is null for a model that knows only ids.
#ifndef MODELS_EXPORT_EVALUATION_REPORT_H_
#define MODELS_EXPORT_EVALUATION_REPORT_H_

#include <cstdint>
#include <string>

#include "models/export/evaluation.h"
#include "models/text/text_names.h"

namespace rowhouse {

// NAME:VALUE for each score beyond P@1, with tabs between.
std::string ScoresAsFields(const Scores& scores);

// A header, and a line for each tag that an example has or was given, the commonest first.
std::string TagTable(const Scores& scores, const TextNames* names);

// One object, without a newline.
std::string ScoresAsJson(uint32_t epoch, const Scores& scores, const TextNames* names,
                         bool per_tag);

}  // namespace rowhouse

#endif  // MODELS_EXPORT_EVALUATION_REPORT_H_
