// Taking every tag that reaches a threshold, and scoring that. docs/predicting.md has the
// definitions.

#ifndef MODELS_EXPORT_DECISIONS_H_
#define MODELS_EXPORT_DECISIONS_H_

#include <vector>

#include "models/export/evaluation.h"
#include "models/family.h"

namespace rowhouse {

// Counts the tags that a model takes for test examples, in bounded memory.
class Decisions {
 public:
  // The model must outlive it.
  Decisions(SavedModel& model, const Ranking& ranking)
      : model_(model),
        ranking_(ranking),
        scores_{.tags = std::vector<TagCounts>(model.shape().tags)} {}

  const Ranking& ranking() const { return ranking_; }

  // It may have no tags.
  void Add(const Example& example) {
    waiting_.Add(example);
    if (waiting_.examples().size() == TagRanker::kBatch) Result();
  }

  // Of the examples so far. Only the counts of the tags mean anything.
  const Scores& Result() {
    model_.Rank(waiting_.examples(), ranking_, [&](size_t row, std::span<const ScoredTag> best) {
      scores_.CountAnswer(waiting_.examples()[row].tags, Reaching(ranking_.threshold, best));
    });
    waiting_.Clear();
    return scores_;
  }

 private:
  SavedModel& model_;
  Ranking ranking_;
  Batch waiting_;
  Scores scores_;
};

}  // namespace rowhouse

#endif  // MODELS_EXPORT_DECISIONS_H_
