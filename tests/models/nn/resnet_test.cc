#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "models/export/saved_net.h"
#include "models/nn/net.h"
#include "models/shortcuts.h"
#include "tests/models/nn/plain_resnet.h"
#include "tests/models/nn/reference.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"
#include "tests/support/save_net.h"

namespace rowhouse {
namespace {

using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;

constexpr NetConfig kFull{NetKind::kResnet18, kCifarShape, 10};
// Its strides meet odd sizes, and with 4 examples its first stage suits Winograd's algorithm.
constexpr NetConfig kSmall{NetKind::kResnet18, {InputShape::Value::kPixel, 3, 9, 13}, 5, 16};

struct ResnetTrial {
  ResnetTrial(const NetConfig& config, size_t rows, uint32_t threads = 1)
      : net(config, Optimizer(), /*seed=*/1, /*names_rows=*/false, threads),
        batch(config, rows, random) {
    DrawValues();
  }

  void DrawValues() {
    values = RandomValues(net, random);
    doubles = DoublesOf(values);
  }

  // Where the input of a ReLU is all but zero, rounding decides whether it has a slope.
  void AvoidKinks() {
    while (Plain(/*training=*/true).margin < 4e-5) DrawValues();
  }

  std::vector<Gradient> Run(std::span<const Example> examples) {
    std::vector<Gradient> gradients(values.size());
    computation->Prepare(examples);
    const Score score = computation->Run(ViewsOf(values), gradients);
    loss = score.loss / static_cast<double>(score.examples);
    return gradients;
  }

  PlainResnetResult Plain(bool training) const {
    return PlainResnet(net.config(), doubles, batch.examples, training);
  }

  Random random{7};
  Net net;
  Values values;
  Doubles doubles;
  RandomBatch batch;
  std::unique_ptr<Computation> computation = net.NewComputation();
  double loss = 0;
};

TEST(Resnet, HasThePublishedNumberOfParametersAndItsStatisticsBesides) {
  const Net net(kFull, Optimizer(), /*seed=*/1);
  std::map<bool, uint64_t> floats;
  for (const TableSpec& table : net.Tables()) {
    floats[table.holds_statistics] += table.rows * table.width;
  }
  EXPECT_EQ(CountParameters(net.layers()), 11'173'962);
  EXPECT_EQ(floats[false], 11'173'962);
  EXPECT_EQ(floats[true], 9'600);
}

TEST(Resnet, KeepsWeightDecayFromBatchNormAndTheOptimiserFromItsStatistics) {
  const Net net(kFull, {.kind = OptimizerKind::kAdam, .rate = 3, .clip = 1, .weight_decay = 2}, 1);
  for (const TableSpec& table : net.Tables()) {
    SCOPED_TRACE(table.name);
    const bool follows_data = table.name.ends_with("_mean") || table.name.ends_with("_variance");
    EXPECT_EQ(table.holds_statistics, follows_data);
    EXPECT_EQ(table.optimizer.kind, follows_data ? OptimizerKind::kSgd : OptimizerKind::kAdam);
    EXPECT_EQ(table.optimizer.rate, follows_data ? 0.1F : 3);
    EXPECT_EQ(table.optimizer.clip, follows_data ? 0 : 1);
    EXPECT_EQ(table.optimizer.weight_decay, table.name.starts_with("bn") ? 0 : 2);
    EXPECT_EQ(table.initializer.mean,
              table.name.ends_with("_scale") || table.name.ends_with("_variance") ? 1 : 0);
  }
}

// Along a random direction in each table, on which the gradient's share is about its length.
TEST(Resnet, GradientsAreTheSlopesOfTheLoss) {
  constexpr double kStep = 1e-9;
  ResnetTrial trial(kSmall, 4);
  trial.AvoidKinks();
  const std::vector<Gradient> gradients = trial.Run(trial.batch.examples);
  const double loss = trial.Plain(/*training=*/true).loss;
  EXPECT_NEAR(trial.loss, loss, 1e-4);
  for (size_t table = 0; table < gradients.size(); ++table) {
    if (trial.net.Tables()[table].holds_statistics) continue;
    const std::vector<double> before = trial.doubles[table];
    ASSERT_EQ(gradients[table].values.size(), before.size());
    double slope = 0;
    double square = 0;
    for (size_t i = 0; i < before.size(); ++i) {
      const double sign = trial.random.Below(2) == 0 ? -1 : 1;
      const double gradient = gradients[table].values[i];
      trial.doubles[table][i] += sign * kStep;
      slope += sign * gradient;
      square += gradient * gradient;
    }
    EXPECT_NEAR(slope, (trial.Plain(/*training=*/true).loss - loss) / kStep,
                1e-3 * std::sqrt(square))
        << trial.net.Tables()[table].name;
    trial.doubles[table] = before;
  }
}

TEST(Resnet, PullsItsStatisticsTowardsThoseOfTheBatch) {
  ResnetTrial trial(kSmall, 4);
  const std::vector<Gradient> gradients = trial.Run(trial.batch.examples);
  const PlainResnetResult plain = trial.Plain(/*training=*/true);
  EXPECT_EQ(plain.statistics.size(), 40);
  for (auto [table, expected] : plain.statistics) {
    for (size_t i = 0; i < expected.size(); ++i) expected[i] = trial.values[table][i] - expected[i];
    EXPECT_THAT(gradients[table].values, Pointwise(FloatNear(1e-4), expected)) << table;
  }
}

TEST(Resnet, AnswersByItsRunningStatisticsAndNormalisesCifar) {
  for (const NetConfig& config : {kSmall, {NetKind::kResnet18, kCifarShape, 10, 16}}) {
    const ResnetTrial trial(config, 2);
    EXPECT_THAT(trial.net.Logits(ViewsOf(trial.values), trial.batch.examples),
                Pointwise(FloatNear(1e-4), trial.Plain(/*training=*/false).logits));
  }
}

TEST(Resnet, CutsAnOverlargeBatchIntoEqualSlices) {
  ResnetTrial trial({NetKind::kResnet18, {InputShape::Value::kPixel, 1, 17, 17}, 3, 16}, 258);
  const std::span<const Example> all = trial.batch.examples;
  const std::vector<Gradient> whole = trial.Run(all);
  const std::vector<Gradient> second = trial.Run(all.last(129));
  std::vector<Gradient> mean = trial.Run(all.first(129));
  for (size_t table = 0; table < mean.size(); ++table) {
    Floats& values = mean[table].values;
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = (values[i] + second[table].values[i]) / 2;
    EXPECT_LT(RelativeError(whole[table].values, values), 1e-5) << table;
  }
}

TEST(Resnet, GivesTheSameBytesWhateverRanBefore) {
  ResnetTrial trial(kSmall, 4);
  const std::vector<Gradient> first = trial.Run(trial.batch.examples);
  ResnetTrial other(kSmall, 7, /*threads=*/2);
  other.Run(other.batch.examples);
  const std::vector<Gradient> again = trial.Run(trial.batch.examples);
  for (size_t table = 0; table < first.size(); ++table) {
    EXPECT_EQ(again[table].values, first[table].values) << table;
  }
}

TEST(Resnet, NormalisesTheWholeBatchOnAnyNumberOfThreads) {
  ResnetTrial trial(kSmall, 4, /*threads=*/3);
  trial.AvoidKinks();
  ResnetTrial alone(kSmall, 4);
  alone.values = trial.values;
  const std::vector<Gradient> shared = trial.Run(trial.batch.examples);
  const std::vector<Gradient> expected = alone.Run(trial.batch.examples);
  for (size_t table = 0; table < shared.size(); ++table) {
    EXPECT_LT(RelativeError(shared[table].values, expected[table].values), 1e-3) << table;
  }
}

TEST(Resnet, StaysFiniteWhereAChannelHasOneValue) {
  ResnetTrial trial({NetKind::kResnet18, {InputShape::Value::kPixel, 1, 4, 4}, 3, 16}, 1);
  for (const Gradient& gradient : trial.Run(trial.batch.examples)) {
    EXPECT_TRUE(std::isfinite(std::reduce(gradient.values.begin(), gradient.values.end())));
  }
}

TEST(Resnet, RefusesToClipExamples) {
  ResnetTrial trial(kSmall, 2);
  auto& clipper = dynamic_cast<ClipsExamples&>(*trial.computation);
  EXPECT_THAT(ErrorOf([&] { clipper.RunClipped(ViewsOf(trial.values), 1, {}); }),
              HasSubstr("mixes examples"));
}

TEST(Resnet, RefusesExamplesThatAreNoImagesOrOnlyClaimToBeCifar) {
  const auto refusal = [](const InputShape& shape) {
    return ErrorOf([&] { LayersOf({NetKind::kResnet18, shape, 10}); });
  };
  EXPECT_THAT(refusal({.width = 784}), HasSubstr("the network resnet18 needs images"));
  EXPECT_THAT(refusal({InputShape::Value::kCifar, 1, 32, 32}), HasSubstr("are 3 x 32 x 32 pixels"));
}

TEST(Resnet, IsSavedWithItsStatistics) {
  const TempFolder folder;
  Random random(1);
  const Values values = RandomValues(Net(kFull, Optimizer(), /*seed=*/1), random);
  SaveNet(SystemDisk(), folder / "m", kFull, ViewsOf(values));
  const SavedNet saved(folder / "m");
  EXPECT_EQ(saved.config(), kFull);
  const RandomBatch batch(kFull, 1, random);
  EXPECT_EQ(saved.Logits(batch.examples), saved.net().Logits(ViewsOf(values), batch.examples));
}

}  // namespace

}  // namespace rowhouse
