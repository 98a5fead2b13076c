#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <vector>

#include "tests/support/instruction_sets.h"
#include "worker/federated/privacy/gradient_math.h"
#include "worker/federated/privacy/masks.h"

namespace rowhouse {
namespace {

using EachInstructionSet = InstructionSetTest;

INSTANTIATE_TEST_SUITE_P(, EachInstructionSet, InstructionSets(), InstructionSetName);

TEST_P(EachInstructionSet, AppliesOneStreamHoweverTheWordsAreCut) {
  const Secret seed = NewSecret();
  std::vector<uint32_t> stream(10007);
  ReadStream(seed, 0, stream);
  std::vector<uint32_t> words(stream.size());
  ApplyMasks(std::array<MaskStream, 3>{{{seed, false}, {seed, true}, {seed, false}}}, words);
  EXPECT_EQ(words, stream);
}

TEST_P(EachInstructionSet, RoundsClampsAndCounts) {
  const std::array<float, 8> cases = {1, -1, 0x1.cp-23F, -0x1.4p-23F, 64, 65, -INFINITY, NAN};
  const std::array<int32_t, 8> rounded = {1 << 23, -(1 << 23), 2,          -1,
                                          1 << 29, 1 << 29,    -(1 << 29), 0};
  std::vector<float> values(31);
  for (size_t i = 0; i < values.size(); ++i) values[i] = cases[i % 8];
  std::vector<uint32_t> words(values.size());
  EXPECT_EQ(Quantize(values, 0.5F, words.data()), 11);
  for (size_t i = 0; i < words.size(); ++i)
    EXPECT_EQ(static_cast<int32_t>(words[i]), rounded[i % 8]) << i;
}

TEST_P(EachInstructionSet, AddsNoiseOfTheDeviation) {
  std::vector<float> values(50001, 4);
  AddNoiseAndScale(6, 0.5F, values);
  for (float& value : values) value -= 2;
  EXPECT_NEAR(std::sqrt(SquaredLength(values) / 50001), 3, 0.06);
}

}  // namespace

}  // namespace rowhouse
