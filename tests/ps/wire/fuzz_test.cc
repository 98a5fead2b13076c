// A short, seeded run of the fuzz target. For a longer one, best under sanitisers, add
// --gtest_repeat=-1 --gtest_shuffle: each repetition then has a seed of its own.
#include <gtest/gtest.h>

#include <array>
#include <cstring>

#include "ps/base/random.h"
#include "tests/ps/wire/fuzz_target.h"

namespace rowhouse {
namespace {

// Changes the message, which starts at the input's second byte, or else its place.
void Mutate(FuzzInput& input, Random& random) {
  // As lengths, offsets and floats.
  constexpr std::array<uint32_t, 9> kEdges = {
      0, 1, 4, 720, 1 << 20, 0x7F800000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF};
  const size_t words = (input.size() - 1) / sizeof(uint32_t);
  if (words == 0) return;
  uint8_t* word = &input[1 + random.Below(words) * sizeof(uint32_t)];
  uint8_t& byte = word[random.Below(sizeof(uint32_t))];
  switch (random.Below(12)) {
    case 0:
      return input.resize(1 + random.Below(input.size()));
    case 1:
      input[0] += random.Below(7) - 3;
      return;
    case 2:
    case 3:
      std::memcpy(word, &kEdges[random.Below(kEdges.size())], sizeof(uint32_t));
      return;
    case 4:
    case 5:
      *word += 4 * (random.Below(9) - 4);
      return;
    case 6:
    case 7:
      byte = '0' + random.Below(10);
      return;
    default:
      byte ^= 1 << random.Below(8);
  }
}

TEST(Fuzz, TheSeedsAreAConversationThatSucceeds) {
  const std::vector<FuzzInput> seeds = FuzzSeeds();
  EXPECT_GE(seeds.size(), 20);
  for (const FuzzInput& seed : seeds) EXPECT_TRUE(RunConversation(seed)) << int{seed[0]};
}

TEST(Fuzz, NoMutatedMessageBreaksTheServerOrTheClient) {
  constexpr int kRuns = 5000;
  const std::vector<FuzzInput> seeds = FuzzSeeds();
  Random random(GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 1);
  int succeeded = 0;
  for (int run = 0; run < kRuns; ++run) {
    FuzzInput input = seeds[random.Below(seeds.size())];
    for (uint64_t changes = 1 + random.Below(3); changes > 0; --changes) Mutate(input, random);
    ASSERT_NO_THROW(succeeded += RunConversation(input)) << testing::PrintToString(input);
  }
  // The changes must be neither all harmless nor all caught at the door.
  EXPECT_GT(succeeded, kRuns / 10);
  EXPECT_LT(succeeded, kRuns * 9 / 10);
}

}  // namespace
}  // namespace rowhouse
