#ifndef MODELS_CLICK_FAMILY_H_
#define MODELS_CLICK_FAMILY_H_

#include "models/family.h"

namespace rowhouse {

// FM and DeepFM, on the columns of a click log.
const ModelFamily& ClickFamily();

// The probability of the positive label, from a click model's Rank with k = 2.
inline float PositiveProbability(std::span<const ScoredTag> both) {
  return both[both[0].tag == 1 ? 0 : 1].score;
}

}  // namespace rowhouse

#endif  // MODELS_CLICK_FAMILY_H_
