#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>

#include "examples/linear_tagger/model.h"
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

TEST(LinearTagger, IsAFamilyThatEveryCommandKnows) {
  Random random(1);
  std::string text = "label,text\n";
  for (int row = 0; row < 400; ++row) {
    // Only the first word tells the tag.
    const uint64_t word = random.Below(100);
    text += fmt::format("tag{},sign{} and noise{}\n", word % 4, word, random.Below(5));
  }
  const TempFolder folder;
  folder.Write("train.csv", text);
  const auto run = [&](const std::vector<std::string>& arguments, const std::string& input = "") {
    const ProcessResult result = RunProcess(
        arguments, {.program = std::filesystem::absolute("examples/linear_tagger/rowhouse"),
                    .folder = folder.path(),
                    .input = input});
    EXPECT_EQ(result.status, 0) << result;
    return result.out;
  };
  const auto train = [&](std::vector<std::string> command) {
    command.insert(command.end(),
                   {"--network=linear", "--input=train.csv", "--test_input=train.csv",
                    "--pass_num=3", "--optimizer=adagrad", "--base_lr=0.3"});
    run(command);
  };
  const auto weights = [&](const Path& model) {
    return folder.Read(model / "weights.safetensors");
  };
  train({"train", "--model_dir=m", "--snapshot_dir=s"});
  train({"launch", "--model_dir=launched", "--pservers=2"});
  train({"simulate", "--model_dir=simulated", "--trainers=2"});
  run({"export", "--snapshot_dir=s", "--out=exported"});
  EXPECT_EQ(weights("launched/epoch_3"), weights("m/epoch_3"));
  EXPECT_EQ(weights("exported"), weights("m/epoch_3"));
  EXPECT_THAT(run({"predict", "--model_dir=m"}, "sign7\nunknown\n"),
              testing::MatchesRegex("tag3\t0.[0-9]+\n\n"));
  EXPECT_THAT(run({"infer", "--model_dir=simulated", "--test_input=train.csv", "--k=2"}),
              testing::ContainsRegex("epoch:3\tacc:(0.9|1.0)"));
  EXPECT_THAT(run({"inspect", "m/epoch_3"}), testing::HasSubstr("network: linear"));
}

}  // namespace
}  // namespace rowhouse
