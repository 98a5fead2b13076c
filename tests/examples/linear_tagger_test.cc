#include "examples/linear_tagger.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>

#include "ps/base/random.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

namespace rowhouse {
namespace {

TEST(LinearTagger, GivesTheGradientOfTheMeanLoss) {
  constexpr uint32_t kTags = 3;
  const std::array<uint32_t, 2> tags = {2, 0};
  const std::array<uint32_t, 5> words = {9, 4, 9, 4, 1};
  const std::array batch = {Example{std::span(tags).first(1), std::span(words).first(3)},
                            Example{std::span(tags).last(1), std::span(words).last(2)}};
  const LinearTagger model(10, kTags, {});
  const std::unique_ptr<Computation> computation = model.NewComputation();
  computation->Prepare(batch);
  const std::span<const Key> keys = computation->Keys(LinearTagger::kWeights);
  ASSERT_THAT(std::vector(keys.begin(), keys.end()), testing::ElementsAre(1, 4, 9));

  // A row for each key, and then the bias.
  std::array<float, size_t{4} * kTags> values{};
  for (size_t i = 0; i < values.size(); ++i) values[i] = std::sin(static_cast<float>(i * i));
  const std::array<const float*, 3> rows = {values.data(), &values[3], &values[6]};
  const std::array views = {TableView{.rows = rows},
                            TableView{.dense = std::span(values).last(kTags)}};
  std::array<Gradient, 2> gradients;
  const auto loss_with = [&](size_t i, float change) {
    const float before = std::exchange(values[i], values[i] + change);
    const double loss = computation->Run(views, gradients).loss / batch.size();
    values[i] = before;
    return loss;
  };

  constexpr float kChange = 0.01F;
  for (size_t i = 0; i < values.size(); ++i) {
    const double slope = (loss_with(i, kChange) - loss_with(i, -kChange)) / (2 * kChange);
    computation->Run(views, gradients);
    EXPECT_NEAR(i < 9 ? gradients[0].values[i] : gradients[1].values[i - 9], slope, 1e-3) << i;
  }
}

TEST(LinearTagger, LearnsInTheTrainingLoop) {
  Random random(1);
  std::string text = "label,text\n";
  for (int row = 0; row < 400; ++row) {
    // Only the first word tells the tag.
    const uint64_t word = random.Below(100);
    text += fmt::format("tag{},sign{} and noise{}\n", word % 4, word, random.Below(5));
  }
  const TempFolder folder;
  const ProcessResult result =
      RunProcess({folder.Write("train.csv", text)},
                 {.program = std::filesystem::absolute("examples/train_linear_tagger")});
  ASSERT_EQ(result.status, 0) << result;
  EXPECT_THAT(result.out, testing::ContainsRegex("pass 1: [12].. of 400 right"));
  EXPECT_THAT(result.out, testing::ContainsRegex("pass 3: (39.|400) of 400 right"));
}

}  // namespace
}  // namespace rowhouse
