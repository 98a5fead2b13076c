// A short, seeded run of the fuzz target. For a longer one, best under sanitisers, add
// --gtest_repeat=-1 --gtest_shuffle: each repetition then has a seed of its own.
#include <glog/logging.h>
#include <gtest/gtest.h>

#include <array>

#include "ps/base/random.h"
#include "tests/worker/data/fuzz_target.h"

namespace rowhouse {
namespace {

// Changes the file, which starts at the input's second byte, or else its reader.
void Mutate(std::string& input, Random& random) {
  constexpr auto kPieces = std::to_array<std::string_view>({",",
                                                            ";",
                                                            "\t",
                                                            "|",
                                                            "\"",
                                                            "\n",
                                                            "\r",
                                                            " ",
                                                            "{",
                                                            "}",
                                                            "[",
                                                            "]",
                                                            "\\",
                                                            "__label__",
                                                            "text",
                                                            "4294967296",
                                                            "\xFF\xFE",
                                                            "\u3000",
                                                            {"\0", 1}});
  const size_t at = 1 + random.Below(input.size());
  switch (random.Below(8)) {
    case 0:
      input[0] = static_cast<char>(random.Below(64));
      return;
    case 1:
      return input.resize(at);
    case 2:
      input.erase(at, random.Below(12));
      return;
    case 3:
      input.insert(at, input.substr(1 + random.Below(input.size()), random.Below(40)));
      return;
    case 4:
      input.replace(at, 1, 1, static_cast<char>(random.Below(256)));
      return;
    default:
      input.insert(at, kPieces[random.Below(kPieces.size())]);
  }
}

TEST(Fuzz, TheSeedsAreFilesWithRows) {
  for (const std::string& seed : FuzzSeeds()) EXPECT_GE(ReadFuzzInput(seed), 2) << seed;
}

TEST(Fuzz, EveryMutatedFileIsReadOrRefusedInOneLine) {
  constexpr int kRuns = 20000;
  FLAGS_minloglevel = google::GLOG_ERROR;
  const std::vector<std::string> seeds = FuzzSeeds();
  Random random(GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 1);
  int read = 0;
  for (int run = 0; run < kRuns; ++run) {
    std::string input = seeds[random.Below(seeds.size())];
    for (uint64_t changes = 1 + random.Below(5); changes > 0; --changes) Mutate(input, random);
    ASSERT_NO_THROW(read += ReadFuzzInput(input) > 0) << testing::PrintToString(input);
  }
  // The changes must be neither all harmless nor all caught at the door.
  EXPECT_GT(read, kRuns / 10);
  EXPECT_LT(read, kRuns * 9 / 10);
}

}  // namespace
}  // namespace rowhouse
