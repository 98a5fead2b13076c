#ifndef TESTS_SIMULATION_TOY_MODEL_H_
#define TESTS_SIMULATION_TOY_MODEL_H_

#include <array>

#include "ps/base/random.h"
#include "worker/data/row_cache.h"

namespace rowhouse {

// For batches of one example. Its weights and its bias depend on every step before, through their
// optimisers' states too, and its tally counts how often each example was learnt.
class ToyModel final : public Model {
 public:
  enum : uint8_t { kWeights, kBias, kTally };
  static constexpr uint32_t kWords = 12;

  // An example's tag is its number.
  static RowCache Examples(uint32_t count) {
    RowCache rows;
    for (uint32_t row = 0; row < count; ++row) {
      rows.Add({std::array{row}, std::array{row % 5, 5 + row % (kWords - 5)}});
    }
    return rows;
  }

  const std::vector<TableSpec>& Tables() const override { return tables_; }
  std::unique_ptr<Computation> NewComputation() const override {
    return std::make_unique<Regression>();
  }

 private:
  struct Regression final : Computation {
    void Prepare(std::span<const Example> batch) override {
      keys[kWeights].assign(batch[0].words.begin(), batch[0].words.end());
      keys[kTally] = {batch[0].tags[0]};
      target = Random(batch[0].seed).Around(1);
    }
    std::span<const Key> Keys(size_t table) const override { return keys[table]; }

    Score Run(std::span<const TableView> parameters, std::span<Gradient> gradients) override {
      float error = parameters[kBias].dense[0] - target;
      for (const float* row : parameters[kWeights].rows) error += *row;
      for (const size_t table : {kWeights, kBias, kTally}) gradients[table].keys = keys[table];
      gradients[kWeights].values.assign(keys[kWeights].size(), error);
      gradients[kBias].values.assign(1, error);
      gradients[kTally].values.assign(1, -1);
      return {.examples = 1, .loss = error * error};
    }

    std::array<std::vector<Key>, 3> keys;
    float target = 0;
  };

  std::vector<TableSpec> tables_ = {{.name = "weights",
                                     .initializer = {.spread = 0.5F},
                                     .optimizer = {.kind = OptimizerKind::kAdam}},
                                    {.name = "bias",
                                     .kind = TableKind::kDense,
                                     .rows = 1,
                                     .optimizer = {.kind = OptimizerKind::kMomentum}},
                                    {.name = "tally", .optimizer = {.rate = 1}}};
};

}  // namespace rowhouse

#endif  // TESTS_SIMULATION_TOY_MODEL_H_
