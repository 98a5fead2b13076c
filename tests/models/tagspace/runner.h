// Random batches, and the check of a computation against the Eigen reference.
#ifndef TESTS_MODELS_TAGSPACE_RUNNER_H_
#define TESTS_MODELS_TAGSPACE_RUNNER_H_

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "ps/base/random.h"
#include "tests/models/tagspace/network.h"

namespace rowhouse {

// So many draws that every other tag is a negative.
inline constexpr uint32_t kEveryTag = UINT32_MAX;

// Random examples of one tag each.
class Batch {
 public:
  Batch(const TagSpaceConfig& config, const std::vector<size_t>& lengths, Random& random) {
    for (const size_t length : lengths) {
      ids_.Push(random.Below(config.tags));
      for (size_t i = 0; i < length; ++i) ids_.Push(random.Below(config.words));
      ids_.EndList();
    }
    for (size_t i = 0; i < ids_.size(); ++i) {
      examples_.push_back({ids_[i].first(1), ids_[i].subspan(1), random.Next()});
    }
  }

  std::span<const Example> examples() const { return examples_; }

 private:
  IdLists ids_;
  std::vector<Example> examples_;
};

// Runs batches through one computation, as a trainer does.
struct Runner {
  explicit Runner(const Network& network) : Runner(network, network.model) {}
  Runner(const Network& network, const Model& model)
      : network(network), computation(model.NewComputation()) {}

  // Dense tables are handed over as copies that start `shift` floats into their arrays.
  Score Run(std::span<const Example> batch, size_t shift = 0) {
    computation->Prepare(batch);
    std::vector<std::vector<const float*>> rows(TagSpace::kTableCount);
    std::vector<std::vector<float>> copies(TagSpace::kTableCount, std::vector<float>(shift));
    std::vector<TableView> views(TagSpace::kTableCount);
    for (size_t table = 0; table < TagSpace::kTableCount; ++table) {
      if (network.model.Tables()[table].kind == TableKind::kSparse) {
        rows[table] = network.Rows(table, computation->Keys(table));
        views[table].rows = rows[table];
      } else {
        const std::vector<float>& values = network.tables[table];
        copies[table].insert(copies[table].end(), values.begin(), values.end());
        views[table].dense = std::span(copies[table]).subspan(shift);
      }
    }
    return computation->Run(views, gradients);
  }

  std::vector<float> WholeGradient(size_t table) const {
    const auto& [keys, values] = gradients[table];
    std::vector<float> whole(network.tables[table].size());
    const size_t width = network.model.Tables()[table].width;
    for (size_t i = 0; i < values.size(); ++i) {
      whole.at(keys.empty() ? i : keys.at(i / width) * width + i % width) = values[i];
    }
    return whole;
  }

  std::vector<Key> Keys(size_t table) const {
    return {computation->Keys(table).begin(), computation->Keys(table).end()};
  }

  const Network& network;
  std::unique_ptr<Computation> computation;
  std::vector<Gradient> gradients = std::vector<Gradient>(TagSpace::kTableCount);
};

inline void ExpectPlainResult(Runner& runner, const Batch& batch) {
  const Network::Step plain = runner.network.PlainStep(batch.examples());
  const Score score = runner.Run(batch.examples());
  EXPECT_EQ(score.examples, plain.score.examples);
  EXPECT_EQ(score.correct, plain.score.correct);
  EXPECT_NEAR(score.loss, plain.score.loss, 1e-5 * score.examples);
  for (size_t table = 0; table < TagSpace::kTableCount; ++table) {
    const std::vector<float> gradient = runner.WholeGradient(table);
    double largest = 0;
    for (const double value : plain.gradients[table]) largest = std::max(largest, std::abs(value));
    for (size_t i = 0; i < gradient.size(); ++i) {
      ASSERT_NEAR(gradient[i], plain.gradients[table][i], 1e-4 * largest)
          << "table " << table << ", value " << i;
    }
  }
}

}  // namespace rowhouse

#endif  // TESTS_MODELS_TAGSPACE_RUNNER_H_
