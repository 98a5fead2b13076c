// What every command shares, seen from outside the real binary.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>

#include "tests/support/files.h"
#include "tests/support/process.h"

namespace rowhouse {
namespace {

using testing::HasSubstr;
using testing::MatchesRegex;

// In the script, $0 is the binary.
ProcessResult RunShell(const std::string& script, const Path& folder = {}) {
  return RunProcess({"-c", script, RowhouseBinary()}, {.program = "bash", .folder = folder});
}

TEST(ProgramTest, EveryCommandIsListedAndHasHelpWithAnExample) {
  const ProcessResult overview = RunProcess({"--help"});
  EXPECT_EQ(overview.status, 0);
  for (const std::string name : {"train", "launch", "prepare", "infer", "predict", "demo"}) {
    EXPECT_THAT(overview.out, HasSubstr("\n  " + name + " "));
    const ProcessResult help = RunProcess({"help", name});
    EXPECT_EQ(help.status, 0) << help;
    EXPECT_THAT(help.out, HasSubstr("Example:\n  rowhouse " + name));
    EXPECT_EQ(RunProcess({name, "--help"}).out, help.out);
  }
}

TEST(ProgramTest, TheVersionIsOneLineOfThreeNumbers) {
  for (const char* word : {"--version", "version"}) {
    const ProcessResult result = RunProcess({word});
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_THAT(result.out, MatchesRegex("rowhouse [0-9]+\\.[0-9]+\\.[0-9]+\n"));
  }
}

TEST(ProgramTest, AWrongFlagIsOneLineAndStatusTwo) {
  for (const char* flag : {"--batch_sise=5", "--batch_size=0", "--base_lr=nan", "--v=1", "--k=1"}) {
    const ProcessResult result = RunProcess({flag});
    EXPECT_EQ(result.status, 2) << flag;
    EXPECT_EQ(result.out, "");
    const std::string name(flag, std::string_view(flag).find('='));
    EXPECT_THAT(result.err, MatchesRegex("rowhouse: [^\n]*" + name + "[^\n]*\n"));
  }
}

TEST(ProgramTest, TrainingWithoutDataSaysHowToGiveSome) {
  const TempFolder empty;
  const ProcessResult bare = RunProcess({"train"}, {.folder = empty.path()});
  EXPECT_EQ(bare.status, 2) << bare;
  EXPECT_THAT(bare.err, HasSubstr("give --input for text"));
  const ProcessResult wrong =
      RunProcess({"train", "--vocab_text_path=v"}, {.folder = empty.path()});
  EXPECT_THAT(wrong.err, HasSubstr("v: cannot open"));
}

TEST(ProgramTest, UnderBazelRunRelativePathsMeanTheUsersFolder) {
  const TempFolder folder;
  folder.Write("in.csv", "fruit,red apple\ntool,claw hammer\n");
  const ProcessResult result =
      RunProcess({"prepare", "--input=in.csv", "--out=data", "--tag_column=1", "--text_column=2"},
                 {.environment = {{"BUILD_WORKING_DIRECTORY", folder.path()}}});
  ASSERT_EQ(result.status, 0) << result;
  EXPECT_EQ(std::stoi(folder.Read("data/vocab_tag.txt")), 2);
}

TEST(ProgramTest, OutputThatCannotBeWrittenIsAnError) {
  for (const char* script : {"$0 help >/dev/full", "$0 help >&-"}) {
    const ProcessResult result = RunShell(script);
    EXPECT_EQ(result.status, 1) << script;
    EXPECT_THAT(result.err, HasSubstr("rowhouse: cannot write to standard output"));
  }
}

TEST(ProgramTest, AClosedPipeEndsALongRunQuietlyAndTidily) {
  const TempFolder folder;
  folder.Write("train_data/part", "0,0 1 \n1,2 3 \n");
  folder.Write("vocab_text.txt", "4\n");
  folder.Write("vocab_tag.txt", "2\n");
  for (const std::string command : {"train", "launch"}) {
    const ProcessResult result = RunShell(
        "$0 " + command + " --pass_num=100000 --hid_dim=8 | head -1; exit ${PIPESTATUS[0]}",
        folder.path());
    EXPECT_EQ(result.status, 128 + SIGPIPE) << result;
    EXPECT_EQ(result.err, "");
    EXPECT_EQ(RunShell("find . -name '*.partial'", folder.path()).out, "");
  }
}

}  // namespace
}  // namespace rowhouse
