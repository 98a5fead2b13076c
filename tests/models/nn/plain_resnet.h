// ResNet-18 from its definition, in doubles, with no use of LayerSpec.
#ifndef TESTS_MODELS_NN_PLAIN_RESNET_H_
#define TESTS_MODELS_NN_PLAIN_RESNET_H_

#include <cmath>
#include <map>
#include <span>
#include <vector>

#include "models/model.h"
#include "models/nn/config.h"

namespace rowhouse {

// The values of each table.
using Doubles = std::vector<std::vector<double>>;

Doubles DoublesOf(const std::vector<std::vector<float>>& tables);

struct PlainResnetResult {
  std::vector<double> logits;
  // The mean.
  double loss = 0;
  // How near to zero the input of a ReLU came.
  double margin = INFINITY;
  // In training, by table: the batch's means and unbiased variances.
  std::map<size_t, std::vector<double>> statistics;
};

PlainResnetResult PlainResnet(const NetConfig& config, const Doubles& tables,
                              std::span<const Example> batch, bool training);

}  // namespace rowhouse

#endif  // TESTS_MODELS_NN_PLAIN_RESNET_H_
