// Nets with random weights and examples, and their mathematics in plain Eigen and doubles.
#ifndef TESTS_MODELS_NN_REFERENCE_H_
#define TESTS_MODELS_NN_REFERENCE_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "models/nn/net.h"
#include "ps/base/random.h"

namespace rowhouse {

// The floats of each table.
using Values = std::vector<std::vector<float>>;

// Of about the size that training starts with. The biases are not zero.
Values RandomValues(const Net& net, Random& random);
std::vector<TableView> ViewsOf(const Values& values);

// Two thirds of the values are zeros, and so is the last of every example.
class RandomBatch {
 public:
  RandomBatch(const NetConfig& config, size_t rows, Random& random);
  RandomBatch(const RandomBatch&) = delete;
  RandomBatch& operator=(const RandomBatch&) = delete;

  std::vector<uint32_t> labels;
  std::vector<std::vector<float>> numbers;
  std::vector<std::vector<uint8_t>> pixels;
  std::vector<Example> examples;
};

struct PlainResult {
  std::vector<double> logits;
  double loss = 0;
  // By table.
  std::vector<std::vector<double>> gradients;
};

PlainResult PlainRun(const Net& net, const Values& values, const Example& example);

// The sum of the examples' gradients, each times `factor` and no longer than `clip`.
Values PlainSum(const Net& net, const Values& values, std::span<const Example> batch, double factor,
                double clip);

// The length of a - b over that of b.
double RelativeError(std::span<const float> a, std::span<const float> b);

}  // namespace rowhouse

#endif  // TESTS_MODELS_NN_REFERENCE_H_
