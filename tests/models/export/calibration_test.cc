#include "models/calibration.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <vector>

#include "ps/base/random.h"

namespace rowhouse {
namespace {

// Draws the own tags of rows with random scores from the probabilities that `truth` gives them.
Calibration Refit(const Calibration& truth, uint32_t tags) {
  Random random(1);
  Calibrator calibrator;
  for (int row = 0; row < 6000; ++row) {
    std::vector<float> scores(tags);
    const float spread = 0.5F + random.Unit();
    for (float& score : scores) score = random.Around(spread) + random.Around(spread);
    std::vector<float> probabilities = scores;
    truth.Apply(probabilities);
    std::vector<uint32_t> own;
    float lot = random.Unit();
    for (uint32_t tag = 0; tag < tags; ++tag) {
      lot -= probabilities[tag];
      const bool drawn = truth.independent ? random.Unit() < probabilities[tag]
                                           : own.empty() && (lot < 0 || tag + 1 == tags);
      if (drawn) own.push_back(tag);
    }
    calibrator.Add(own, scores);
  }
  return calibrator.Fit(truth.independent);
}

TEST(Calibrator, FindsTheScaleOfASoftmaxAmongFewTagsOrMany) {
  for (const uint32_t tags : {2, 150}) EXPECT_NEAR(Refit({.scale = 3}, tags).scale, 3, 0.2) << tags;
}

TEST(Calibrator, FindsTheTermsOfIndependentSigmoids) {
  const Calibration fit = Refit({.independent = true, .scale = 4, .lead = -1, .offset = -5}, 100);
  EXPECT_NEAR(fit.scale, 4, 0.2);
  EXPECT_NEAR(fit.lead, -1, 0.2);
  EXPECT_NEAR(fit.offset, -5, 0.3);
  // For true probabilities, the best threshold is half of the best F1.
  EXPECT_NEAR(fit.threshold, 0.25, 0.1);
}

TEST(Calibrator, PromisesNoCertaintyAfterFewRowsThatWereAllRight) {
  for (const bool independent : {false, true}) {
    Calibrator calibrator;
    for (int row = 0; row < 30; ++row)
      calibrator.Add(std::vector<uint32_t>{0}, std::vector<float>{1, -1});
    std::vector<float> scores = {1, -1};
    calibrator.Fit(independent).Apply(scores);
    EXPECT_NEAR(scores[0], 31.0 / 32, 0.01);
  }
}

TEST(Calibration, ReadsBackExactly) {
  const Calibration written{true, 1.0F / 3, -2e-7F, 5, 0.1F, true};
  EXPECT_THAT(Calibration::Parse(written.ToString()),
              testing::Optional(testing::FieldsAre(true, 1.0F / 3, -2e-7F, 5.0F, 0.1F, true)));
  EXPECT_FALSE(Calibration::Parse("1 2 3"));
}

}  // namespace
}  // namespace rowhouse
