// A TagSpace network with all its tables in memory, and its mathematics written plainly in Eigen
// and double precision: the reference for the kernels.
#ifndef TESTS_MODELS_TAGSPACE_NETWORK_H_
#define TESTS_MODELS_TAGSPACE_NETWORK_H_

#include <cstdint>
#include <span>
#include <vector>

#include "models/model.h"
#include "models/tagspace/tagspace.h"
#include "models/text/id_lists.h"

namespace rowhouse {

struct Network {
  // Weights are random within their initial ranges, and biases within +-0.1.
  Network(const TagSpaceConfig& config, uint64_t seed);

  // The addresses of some rows of a table.
  std::vector<const float*> Rows(size_t table, std::span<const Key> keys) const;

  // The cosine of a text with every tag.
  std::vector<double> PlainCosines(Ids text) const;

  struct Step {
    Score score;
    std::vector<std::vector<double>> gradients;  // whole tables
  };
  // A batch in which each example has one tag, and all the others are its negatives.
  Step PlainStep(std::span<const Example> batch) const;

  TagSpace model;
  std::vector<std::vector<float>> tables;
};

}  // namespace rowhouse

#endif  // TESTS_MODELS_TAGSPACE_NETWORK_H_
