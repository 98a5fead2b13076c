#include "tools/cli/arguments.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "ps/base/random.h"
#include "tests/support/errors.h"
#include "tools/cli/help.h"

namespace rowhouse {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<std::string_view>;

struct Bakery {
  OptionIndex all;
  Option<int32_t> loaves{all, "loaves", 3, 0, "how many to bake"};
  Option<double> heat{
      all, "heat", 0.1, 0,
      "how hot, told at such length that help must wrap the words onto a second line of the page"};
  Option<std::string> flour{all, "flour", "rye", 0, "which flour"};
  Option<bool> seeded{all, "seeded", false, 0, "whether to add seeds"};
  Option<uint64_t> slices{all, "slices", 8, 0, "how many to cut"};
};

class ArgumentsTest : public testing::Test {
 protected:
  Invocation Parse(const Words& words) { return ParseArguments(commands_, words, flags_.all); }
  std::string Refusal(const Words& words) {
    return ErrorOf([&] { Parse(words); });
  }

  const std::vector<Command> commands_ = {
      {.name = "bake",
       .summary = "Bake bread",
       .usage = "[FLAGS]",
       .example = "--loaves=2",
       .flags = AllOf({{"loaves", "heat"}, {"flour", "seeded"}}),
       .run = nullptr},
      {.name = "cut",
       .summary = "Cut a loaf",
       .flags = {"slices", "seeded"},
       .most_operands = 1,
       .run = nullptr},
  };
  Bakery flags_;
};

TEST_F(ArgumentsTest, TheFirstCommandIsTheDefault) {
  EXPECT_EQ(Parse({}).command->name, "bake");
  EXPECT_EQ(Parse({"--loaves=1"}).command->name, "bake");
  EXPECT_EQ(Parse({"cut"}).command->name, "cut");
}

TEST_F(ArgumentsTest, AValueFollowsAnEqualsSignOrASpace) {
  Parse({"--loaves", "-7", "--heat=2e-3", "--flour", "a=b c"});
  EXPECT_EQ(*flags_.loaves, -7);
  EXPECT_EQ(*flags_.heat, 2e-3);
  EXPECT_EQ(*flags_.flour, "a=b c");
  Parse({"--flour="});
  EXPECT_EQ(*flags_.flour, "");
}

TEST_F(ArgumentsTest, ASwitchTakesTheNextWordOnlyIfThatIsATruthValue) {
  EXPECT_THAT(Parse({"cut", "--seeded", "loaf"}).operands, ElementsAre("loaf"));
  EXPECT_TRUE(*flags_.seeded);
  EXPECT_THAT(Parse({"cut", "--seeded", "0"}).operands, ElementsAre());
  EXPECT_FALSE(*flags_.seeded);
  Parse({"--seeded=1"});
  EXPECT_TRUE(*flags_.seeded);
}

TEST_F(ArgumentsTest, OperandsAreCountedAndMayLookLikeFlagsAfterTwoDashes) {
  EXPECT_THAT(Parse({"cut", "-"}).operands, ElementsAre("-"));
  EXPECT_THAT(Parse({"cut", "--", "--help"}).operands, ElementsAre("--help"));
  EXPECT_THAT(Refusal({"cut", "one", "two"}), HasSubstr("did not expect the argument \"two\""));
}

TEST_F(ArgumentsTest, AMisspellingIsRefusedWithWhatWasMeant) {
  EXPECT_EQ(Refusal({"--loafes=1"}), "bake has no flag \"--loafes\"; did you mean --loaves?");
  EXPECT_THAT(Refusal({"-heat", "1"}), HasSubstr("did you mean --heat?"));
  EXPECT_THAT(Refusal({"--see"}), HasSubstr("did you mean --seeded?"));
  EXPECT_THAT(Refusal({"bkae"}), HasSubstr("did you mean bake?"));
  EXPECT_THAT(Refusal({"knead"}), HasSubstr("choose from bake, cut"));
}

TEST_F(ArgumentsTest, FlagsOfOtherCommandsAndOfLibrariesAreRefused) {
  EXPECT_THAT(Refusal({"--slices=2"}), HasSubstr("it belongs to `rowhouse cut`"));
  for (const char* flag : {"--flagfile=x", "--logtostderr", "--helpfull", "--noseeded", "--=1"}) {
    EXPECT_THAT(Refusal({flag}), HasSubstr("bake has no flag")) << flag;
  }
}

TEST_F(ArgumentsTest, MalformedAndMissingValuesAreRefused) {
  for (const char* flag : {"--loaves=", "--loaves=1.5", "--loaves=3x", "--loaves=99999999999"}) {
    EXPECT_THAT(Refusal({flag}), HasSubstr("must be a whole number")) << flag;
  }
  for (const char* flag : {"--heat=nan", "--heat=-inf", "--heat=1e999", "--heat=0,1"}) {
    EXPECT_THAT(Refusal({flag}), HasSubstr("must be a finite number")) << flag;
  }
  EXPECT_THAT(Refusal({"cut", "--slices=-1"}), HasSubstr("from 0"));
  EXPECT_EQ(Refusal({"--seeded=2"}), "--seeded=\"2\": must be 0 or 1");
  EXPECT_THAT(Refusal({"--flour"}), HasSubstr("--flour needs a value"));
  EXPECT_THAT(Refusal({"--flour", "--seeded"}), HasSubstr("--flour needs a value"));
}

TEST_F(ArgumentsTest, AnyWordsAreAcceptedOrRefusedInOneLine) {
  const Words pieces = {"-", "--", "=", "help", "cut", "heat", "seeded", "flour", "1", "\n", ""};
  Random random(1);
  for (int round = 0; round < 2000; ++round) {
    std::vector<std::string> words(random.Below(4));
    for (std::string& word : words) {
      for (auto left = random.Below(5); left > 0; --left)
        word += pieces[random.Below(pieces.size())];
    }
    EXPECT_THAT(Refusal({words.begin(), words.end()}), testing::Not(HasSubstr("\n")));
  }
}

TEST_F(ArgumentsTest, HelpCanBeAskedInEitherOrderAndBeatsOtherMistakes) {
  for (const Words& words : {Words{"help", "cut"}, {"cut", "--help"}, {"cut", "--wrong", "-h"}}) {
    EXPECT_TRUE(Parse(words).help);
    EXPECT_EQ(Parse(words).command->name, "cut");
  }
  EXPECT_EQ(Parse({"help"}).command, nullptr);
  EXPECT_EQ(Parse({"--help"}).command, nullptr);
}

TEST_F(ArgumentsTest, HelpShowsFlagsDefaultsAndAnExample) {
  EXPECT_EQ(Help(commands_[0], flags_.all), R"(Bake bread.

Usage: rowhouse bake [FLAGS]

Flags, with their defaults:
  --loaves=3                        how many to bake
  --heat=0.1                        how hot, told at such length that help must wrap the words onto
                                    a second line of the page
  --flour=rye                       which flour
  --seeded=0                        whether to add seeds

Example:
  rowhouse bake --loaves=2
)");
}

TEST_F(ArgumentsTest, AFlagSetToItsDefaultCountsAsGiven) {
  Parse({"--loaves=3", "--flour", "spelt"});
  EXPECT_TRUE(flags_.loaves.given());
  EXPECT_FALSE(flags_.heat.given());
  EXPECT_THAT(flags_.all.GivenAmong(commands_[0].flags),
              ElementsAre(Setting{"loaves", "3"}, Setting{"flour", "spelt"}));
}

TEST_F(ArgumentsTest, ChecksNameTheFlagItsValueAndWhatIsAllowed) {
  EXPECT_EQ(ErrorOf([&] { flags_.loaves.Check(Between(3, 3)); }), "no error");
  EXPECT_EQ(ErrorOf([&] { flags_.loaves.Check(Between(4, 1e6)); }),
            "--loaves=3: must be from 4 to 1000000");
  EXPECT_EQ(ErrorOf([&] { flags_.heat.Check(Above(0.1, 1)); }),
            "--heat=0.1: must be above 0.1 and at most 1");
  EXPECT_EQ(ErrorOf([&] { flags_.heat.Check(Below(0, 0.1)); }),
            "--heat=0.1: must be at least 0 and below 0.1");
  EXPECT_EQ(flags_.flour.Choice({"wheat", "rye"}), 1U);
  EXPECT_EQ(ErrorOf([&] {
              flags_.flour.Choice({"oat", "corn"});
            }),
            "--flour=\"rye\": must be one of oat, corn");
  flags_.flour = "";
  EXPECT_EQ(ErrorOf([&] { flags_.flour.CheckNotEmpty(); }), "--flour is needed: which flour");
}

}  // namespace
}  // namespace rowhouse
