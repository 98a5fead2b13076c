#ifndef MODELS_EXPORT_EVALUATION_H_
#define MODELS_EXPORT_EVALUATION_H_

#include <cstdint>

#include "models/export/inference_model.h"
#include "models/export/tag_ranker.h"
#include "models/model.h"
#include "models/tagspace/id_lists.h"

namespace rowhouse {

// Scores a model on test examples, in bounded memory. The model must outlive it.
class Evaluation {
 public:
  explicit Evaluation(const InferenceModel& model) : ranker_(model) {}

  // Copies what it needs. Word ids must be below the model's count; a tag that the model lacks is
  // merely never found.
  void Add(const Example& example);

  uint64_t examples() const { return examples_; }

  // The share of the examples so far whose best tag, of all tags, is one of their own. One without
  // words is a miss. There must be an example.
  double PrecisionAtOne();

 private:
  void ScoreWaiting();

  TagRanker ranker_;
  IdLists waiting_words_;
  IdLists waiting_tags_;
  uint64_t examples_ = 0;
  uint64_t hits_ = 0;
};

}  // namespace rowhouse

#endif  // MODELS_EXPORT_EVALUATION_H_
