#include "models/nn/net.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <thread>

#include "models/shortcuts.h"
#include "tests/models/nn/reference.h"
#include "tests/support/errors.h"
#include "tests/support/instruction_sets.h"

namespace rowhouse {
namespace {

using testing::HasSubstr;

constexpr auto kFloat = InputShape::Value::kFloat;
constexpr auto kPixel = InputShape::Value::kPixel;
constexpr InputShape kDigits{kPixel, 1, 28, 28};
constexpr double kTolerance = 2e-5;

// A net with random weights, and a batch for it.
struct Trial {
  Trial(const NetConfig& config, size_t rows, bool names_rows = false)
      : net(config, Optimizer(), /*seed=*/1, names_rows),
        values(RandomValues(net, random)),
        batch(config, rows, random),
        gradients(values.size()) {
    computation->Prepare(batch.examples);
  }

  Score Run() { return computation->Run(ViewsOf(values), gradients); }
  Score Test() { return dynamic_cast<Tests&>(*computation).Test(ViewsOf(values)); }
  Score RunClipped(float clip) {
    return dynamic_cast<ClipsExamples&>(*computation).RunClipped(ViewsOf(values), clip, gradients);
  }

  void ExpectPlainSum(double factor, double clip) const {
    const Values plain = PlainSum(net, values, batch.examples, factor, clip);
    for (size_t table = 0; table < plain.size(); ++table) {
      EXPECT_THAT(gradients[table].keys, testing::IsEmpty());
      EXPECT_LT(RelativeError(gradients[table].values, plain[table]), kTolerance)
          << net.Tables()[table].name;
    }
  }

  void ExpectPlainMean() {
    EXPECT_EQ(Run().examples, batch.examples.size());
    ExpectPlainSum(1.0 / static_cast<double>(batch.examples.size()), INFINITY);
  }

  Random random{7};
  Net net;
  Values values;
  RandomBatch batch;
  std::unique_ptr<Computation> computation = net.NewComputation();
  std::vector<Gradient> gradients;
};

TEST(Net, HasThePublishedNumbersOfParameters) {
  const auto count = [](const NetConfig& config) {
    const Net net(config, Optimizer(), /*seed=*/1);
    uint64_t floats = 0;
    for (const TableSpec& table : net.Tables()) floats += table.rows * table.width;
    EXPECT_EQ(CountParameters(net.layers()), floats);
    return floats;
  };
  EXPECT_EQ(count({NetKind::kSoftmax, kDigits, 10}), 7'850);
  EXPECT_EQ(count({NetKind::kMlp, kDigits, 10}), 199'210);
  EXPECT_EQ(count({NetKind::kCnn, kDigits, 10}), 1'663'370);
  EXPECT_EQ(count({NetKind::kCtr, {.width = 15}, 2}), 16 * 256 + 257 * 128 + 129 * 2);
}

TEST(Net, RefusesSizesThatItCannotTake) {
  const auto refusal = [](const NetConfig& config) {
    return ErrorOf([&] { Net(config, Optimizer(), /*seed=*/1); });
  };
  EXPECT_THAT(refusal({NetKind::kCnn, {.width = 784}, 10}),
              HasSubstr("is 784 numbers, and the network cnn needs images"));
  EXPECT_THAT(refusal({NetKind::kCnn, {kPixel, 1, 9, 3}, 10}), HasSubstr("9 x 3 pixels"));
  EXPECT_THAT(refusal({NetKind::kMlp, {.width = 0}, 10}), HasSubstr("takes from 1 to"));
  EXPECT_THAT(refusal({NetKind::kMlp, {kPixel, 1 << 22, 1 << 21, 1 << 21}, 10}),
              HasSubstr("takes from 1 to"));
  EXPECT_THAT(refusal({NetKind::kMlp, kDigits, 1}), HasSubstr("classes apart, not 1;"));
  EXPECT_THAT(refusal({NetKind::kMlp, kDigits, UINT32_MAX}), HasSubstr("classes apart"));
  EXPECT_THAT(refusal({NetKind::kCnn, {kPixel, 1, 1000, 1000}, 10}),
              HasSubstr("would have 2048057738 parameters"));
}

class EachNet : public testing::TestWithParam<NetConfig> {};

INSTANTIATE_TEST_SUITE_P(Kinds, EachNet,
                         testing::Values(NetConfig{NetKind::kSoftmax, {kPixel, 1, 5, 7}, 10},
                                         NetConfig{NetKind::kMlp, {kPixel, 2, 3, 7}, 10},
                                         NetConfig{NetKind::kCnn, {kPixel, 3, 9, 6}, 4},
                                         NetConfig{NetKind::kCtr, {.width = 15}, 2}),
                         [](const auto& net) { return std::string(NetName(net.param.kind)); });

TEST_P(EachNet, GradientsAreTheSlopesOfTheLoss) {
  Trial trial(GetParam(), 1);
  trial.Run();
  for (size_t table = 0; table < trial.values.size(); ++table) {
    const Floats& gradient = trial.gradients[table].values;
    const size_t steepest = std::ranges::max_element(gradient) - gradient.begin();
    EXPECT_GT(gradient[steepest], 1e-3);
    for (const size_t i : {steepest, trial.random.Below(gradient.size())}) {
      const auto loss_at = [&](float weight) {
        Values moved = trial.values;
        moved[table][i] = weight;
        return PlainRun(trial.net, moved, trial.batch.examples[0]).loss;
      };
      const float above = trial.values[table][i] + 1e-6F;
      const float below = trial.values[table][i] - 1e-6F;
      EXPECT_NEAR(gradient[i], (loss_at(above) - loss_at(below)) / (above - below), 1e-5)
          << trial.net.Tables()[table].name << ' ' << i;
    }
  }
}

TEST_P(EachNet, ScoresAsEigenDoes) {
  Trial trial(GetParam(), 12);
  const Floats logits = trial.net.Logits(ViewsOf(trial.values), trial.batch.examples);
  Score plain;
  for (size_t row = 0; row < 12; ++row) {
    const PlainResult result = PlainRun(trial.net, trial.values, trial.batch.examples[row]);
    const size_t best = std::ranges::max_element(result.logits) - result.logits.begin();
    plain += {1, result.loss, best == trial.batch.labels[row]};
    EXPECT_THAT(std::span(logits).subspan(row * GetParam().classes, GetParam().classes),
                testing::Pointwise(testing::FloatNear(1e-5), result.logits));
  }
  for (const Score& score : {trial.Run(), trial.Test(), trial.RunClipped(1)}) {
    EXPECT_EQ(score.examples, 12);
    EXPECT_EQ(score.correct, plain.correct);
    EXPECT_NEAR(score.loss, plain.loss, 1e-4);
  }
}

TEST_P(EachNet, ClipsEachExampleOverAllTables) {
  Trial trial(GetParam(), 5);
  for (const float clip : {0.01F, 3.0F, 1e6F}) {
    trial.RunClipped(clip);
    trial.ExpectPlainSum(1, clip);
  }
}

TEST_P(EachNet, TakesALargeBatchAsTheSumOfItsParts) {
  constexpr size_t kRows = 600;
  Trial trial(GetParam(), kRows);
  const Score whole = trial.RunClipped(0.5);
  const std::vector<Gradient> clipped = trial.gradients;
  trial.Run();
  const std::vector<Gradient> mean = trial.gradients;
  std::vector<Gradient> sums[2];
  double loss = 0;
  for (size_t first = 0; first < kRows; first += 200) {
    trial.computation->Prepare(std::span(trial.batch.examples).subspan(first, 200));
    for (const bool clips : {false, true}) {
      loss += (clips ? trial.RunClipped(0.5) : trial.Run()).loss / 2;
      sums[clips].resize(mean.size());
      for (size_t table = 0; table < mean.size(); ++table) {
        const Floats& part = trial.gradients[table].values;
        Floats& sum = sums[clips][table].values;
        sum.resize(part.size(), 0);
        for (size_t i = 0; i < part.size(); ++i) sum[i] += clips ? part[i] : part[i] / 3;
      }
    }
  }
  EXPECT_NEAR(whole.loss, loss, 1e-3);
  for (size_t table = 0; table < mean.size(); ++table) {
    EXPECT_LT(RelativeError(mean[table].values, sums[0][table].values), kTolerance);
    EXPECT_LT(RelativeError(clipped[table].values, sums[1][table].values), kTolerance);
  }
}

TEST_P(EachNet, NamesTheRowsThatAreNotZeroIfItMay) {
  for (const size_t rows : {2, 300}) {
    Trial whole(GetParam(), rows);
    Trial named(GetParam(), rows, /*names_rows=*/true);
    whole.Run();
    named.Run();
    size_t left_out = 0;
    for (const LayerSpec& layer : whole.net.layers()) {
      if (layer.kind != LayerKind::kDense) continue;
      const size_t width = layer.output.channels;
      Gradient expected;
      for (size_t row = 0; row < layer.weight_rows(); ++row) {
        const auto values =
            std::span(whole.gradients[layer.table].values).subspan(row * width, width);
        if (std::ranges::count(values, 0) == std::ssize(values)) continue;
        expected.keys.push_back(row);
        expected.values.insert(expected.values.end(), values.begin(), values.end());
      }
      left_out += layer.weight_rows() - expected.keys.size();
      EXPECT_EQ(named.gradients[layer.table].keys, expected.keys);
      EXPECT_EQ(named.gradients[layer.table].values, expected.values);
    }
    EXPECT_GT(left_out, 0);
    whole.RunClipped(1);
    named.RunClipped(1);
    for (size_t table = 0; table < whole.values.size(); ++table) {
      EXPECT_THAT(named.gradients[table].keys, testing::IsEmpty());
      EXPECT_EQ(named.gradients[table].values, whole.gradients[table].values);
    }
  }
}

TEST_P(EachNet, GivesTheSameBitsWhateverTheAlignmentThreadOrHistory) {
  Trial trial(GetParam(), 10);
  double loss = 0;
  std::thread([&] { loss = trial.Run().loss; }).join();
  for (const size_t shift : {1, 2, 7}) {
    Trial(GetParam(), 10 * shift + 1).RunClipped(1);
    Values shifted = trial.values;
    std::vector<TableView> views;
    for (std::vector<float>& table : shifted) {
      table.insert(table.begin(), shift, NAN);
      views.push_back({.dense = std::span(table).subspan(shift)});
    }
    std::vector<Gradient> gradients(views.size(), {{3}, {NAN}});
    const std::unique_ptr<Computation> other = trial.net.NewComputation();
    other->Prepare(trial.batch.examples);
    EXPECT_EQ(other->Run(views, gradients).loss, loss);
    for (size_t table = 0; table < views.size(); ++table) {
      EXPECT_THAT(gradients[table].keys, testing::IsEmpty());
      EXPECT_EQ(gradients[table].values, trial.gradients[table].values);
    }
  }
}

TEST(Net, ConvolvesAsEigenDoes) {
  for (const InputShape& shape :
       {kDigits, {kFloat, 1, 4, 4}, {kPixel, 3, 7, 10}, {kFloat, 20, 5, 4}}) {
    SCOPED_TRACE(ShowShape(shape));
    Trial({NetKind::kCnn, shape, 10}, 3).ExpectPlainMean();
  }
}

TEST(Net, ConvolvesWithoutStartingThreads) {
  const auto threads = [] {
    return std::ranges::distance(std::filesystem::directory_iterator("/proc/self/task"));
  };
  std::thread([&] {
    const auto before = threads();
    Trial({NetKind::kCnn, kDigits, 10}, 16).Run();
    // Fewer is fine: `before` may count a thread that an earlier test had just joined.
    EXPECT_LE(threads(), before);
  }).join();
}

TEST(Net, ClipsAnExampleWhoseSquareIsBeyondFloats) {
  Trial trial({NetKind::kCtr, {.width = 15}, 2}, 2);
  for (const uint32_t label : {0, 1}) {
    trial.batch.labels[label] = label;
    std::ranges::fill(trial.batch.numbers[label], 1e25F);
  }
  trial.RunClipped(2);
  double square = 0;
  for (const Gradient& gradient : trial.gradients) {
    for (const float value : gradient.values) square += value * value;
  }
  // One of the two is right beyond doubt, and has no gradient.
  EXPECT_NEAR(std::sqrt(square), 2, 1e-4);
}

TEST(Net, CountsATestClassThatItLacksAsAMiss) {
  Trial trial({NetKind::kSoftmax, {.width = 3}, 2}, 4);
  std::ranges::fill(trial.batch.labels, 2);
  const Score score = trial.Test();
  EXPECT_EQ(score.examples, 4);
  EXPECT_EQ(score.correct, 0);
  EXPECT_EQ(score.loss, 0);
}

using KernelTest = InstructionSetTest;

INSTANTIATE_TEST_SUITE_P(, KernelTest, InstructionSets(), InstructionSetName);

TEST_P(KernelTest, MatchesEigenOnDigits) {
  Trial trial({NetKind::kMlp, kDigits, 10}, 10);
  trial.ExpectPlainMean();
  trial.RunClipped(1);
  trial.ExpectPlainSum(1, 1);
}

TEST_P(KernelTest, MatchesEigenAtEveryWidth) {
  for (uint32_t classes = 2; classes < 450; classes += classes < 40 ? 1 : 13) {
    SCOPED_TRACE(classes);
    Trial({NetKind::kCtr, {classes % 2 == 0 ? kFloat : kPixel, 1, 1, classes % 37 + 1}, classes}, 2)
        .ExpectPlainMean();
  }
}

TEST_P(KernelTest, LetsNanThrough) {
  Trial trial({NetKind::kMlp, {.width = 40}, 3}, 3);
  trial.values[1][5] = NAN;
  const Score score = trial.Run();
  EXPECT_TRUE(std::isnan(score.loss));
  EXPECT_EQ(score.correct, 0);
}

}  // namespace
}  // namespace rowhouse
