#ifndef MODELS_CLICK_CLICK_SCORER_H_
#define MODELS_CLICK_CLICK_SCORER_H_

#include <cstdint>
#include <vector>

#include "models/export/evaluation.h"

namespace rowhouse {

// Gathers the logits of labelled rows, in 4 bytes a row, for their exact AUC.
class ClickScorer {
 public:
  void Add(float logit, bool is_positive);
  ClickScores Result();

 private:
  std::vector<float> negatives_;
  std::vector<float> positives_;
  double loss_ = 0;
};

}  // namespace rowhouse

#endif  // MODELS_CLICK_CLICK_SCORER_H_
