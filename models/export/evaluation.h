// Scores on test data. docs/predicting.md defines them.
#ifndef MODELS_EXPORT_EVALUATION_H_
#define MODELS_EXPORT_EVALUATION_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "models/export/inference_model.h"
#include "models/export/tag_ranker.h"
#include "models/model.h"
#include "models/text/id_lists.h"

namespace rowhouse {

// Of one tag or of all, over the examples. A share of nothing is NaN.
struct TagCounts {
  uint64_t own = 0;        // times that an example has the tag
  uint64_t predicted = 0;  // times that it is among the best k
  uint64_t hits = 0;       // times that both hold

  double precision() const;
  double recall() const;
  double f1() const;
};

// Of a model that gives the probability of one label.
struct ClickScores {
  // NaN if all rows have the same label.
  double auc = 0;
  double log_loss = 0;
  // That of always answering with the share of positive labels in these rows.
  double constant_log_loss = 0;
};

struct Scores {
  size_t k = 1;
  uint64_t examples = 0;
  // Examples whose best tag is one of their own.
  uint64_t best_hits = 0;
  // Own tags that the model lacks.
  uint64_t unknown_tags = 0;
  // Of the other own tags: their places among all tags, from 1.
  uint64_t rank_sum = 0;
  // By id.
  std::vector<TagCounts> tags{};
  std::optional<ClickScores> clicks{};

  // Both count one example with its `own` tags. `best` is the model's top k. `scores` has every
  // tag's, or is empty if the model gave no answer.
  void CountAnswer(Ids own, std::span<const ScoredTag> best);
  void CountRanks(Ids own, std::span<const float> scores);

  double PrecisionAtOne() const;
  // Its precision is P@k and its recall R@k.
  TagCounts Total() const;
  double MeanRank() const;

  // For answers of any length. The mean is over the model's tags that an example has or was given.
  TagCounts MicroCounts() const;
  double MacroF1() const;

  // Of the model's tags, the one that most examples have.
  uint32_t CommonestTag() const;
  // The P@1 of always answering with this tag.
  double ShareOf(uint32_t tag) const;
};

// Scores a model on test examples, in bounded memory. The model must outlive it.
class Evaluation {
 public:
  struct Options {
    // More than there are tags means all of them.
    size_t k = 1;
    // Whether to fill in rank_sum, which doubles the work.
    bool ranks = false;
  };

  Evaluation(const InferenceModel& model, const Options& options);

  // Copies what it needs. Word ids must be below the model's count. A tag that the model lacks is
  // never found, and an example without words misses all its tags, which rank last.
  void Add(const Example& example);

  // Of the examples so far.
  const Scores& Result();

 private:
  void ScoreWaiting();

  TagRanker ranker_;
  bool ranks_;
  Batch waiting_;
  Scores scores_;
};

}  // namespace rowhouse

#endif  // MODELS_EXPORT_EVALUATION_H_
