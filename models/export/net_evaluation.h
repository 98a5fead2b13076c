// A saved net's answers, and its scores on test data. Its classes stand for tags.
#ifndef MODELS_EXPORT_NET_EVALUATION_H_
#define MODELS_EXPORT_NET_EVALUATION_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "models/export/evaluation.h"
#include "models/export/saved_net.h"
#include "models/export/tag_ranker.h"
#include "models/tagspace/id_lists.h"

namespace rowhouse {

// The `k` likeliest classes by one example's logits, best first, each with its probability for a
// cosine. The lower class wins a tie. None if the example made the network overflow.
std::vector<ScoredTag> BestClasses(std::span<const float> logits, size_t k);

// As Evaluation, always with ranks. The net must outlive it.
class NetEvaluation {
 public:
  NetEvaluation(const SavedNet& net, size_t k);

  // Copies what it needs. The example must have the net's shape.
  void Add(const Example& example);

  // Of the examples so far.
  const Scores& Result();

 private:
  void ScoreWaiting();
  void Count(uint32_t own, std::span<const float> logits);

  const SavedNet& net_;
  IdLists waiting_cells_;
  std::vector<uint32_t> waiting_classes_;
  Scores scores_;
};

}  // namespace rowhouse

#endif  // MODELS_EXPORT_NET_EVALUATION_H_
