#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <csignal>
#include <fstream>
#include <iterator>
#include <nlohmann/json.hpp>
#include <optional>

#include "ps/base/random.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

namespace rowhouse {
namespace {

using testing::HasSubstr;
using testing::MatchesRegex;
using Arguments = std::vector<std::string>;

constexpr int kRows = 101;

// In the order in which they were started.
std::vector<pid_t> ChildrenOf(pid_t parent) {
  std::ifstream list(fmt::format("/proc/{0}/task/{0}/children", parent));
  return {std::istream_iterator<pid_t>(list), {}};
}

// An orphan may stay a zombie, which has no executable.
bool Alive(pid_t pid) {
  std::error_code ignored;
  return std::filesystem::exists(fmt::format("/proc/{}/exe", pid), ignored);
}

class LaunchTest : public testing::Test {
 protected:
  LaunchTest() {
    Random random(1);
    std::string rows;
    for (int row = 0; row < kRows; ++row) {
      rows += fmt::format("{},{} {} \n", row % 3, row % 3, random.Below(20));
    }
    folder_.Write("train_data/part", rows);
    folder_.Write("vocab_text.txt", "20\n");
    folder_.Write("vocab_tag.txt", "3\n");
  }

  Process Launch(const Arguments& flags) {
    Arguments all = {"launch", "--pservers=2", "--trainers=2", "--hid_dim=8"};
    all.insert(all.end(), flags.begin(), flags.end());
    return Process(all, {.folder = folder_.path()});
  }

  // Sends the signal in the middle of training, to launch itself or to one of its children.
  ProcessResult SignalMidRun(int signal, std::optional<size_t> child = {}) {
    Process launch = Launch({"--pass_num=100000"});
    launch.WaitForOutput("epoch_2 start");
    const std::vector<pid_t> children = ChildrenOf(launch.pid());
    EXPECT_EQ(children.size(), 4U);
    kill(child ? children.at(*child) : launch.pid(), signal);
    // Well before any process would give up on its peers by itself.
    constexpr std::chrono::seconds kPrompt(30);
    ProcessResult result = launch.Wait(kPrompt);
    for (const pid_t pid : children) EXPECT_TRUE(Eventually([&] { return !Alive(pid); }, kPrompt));
    return result;
  }

  TempFolder folder_;
};

TEST_F(LaunchTest, PrintsOneLogAndSummarizesTheWholeJob) {
  const ProcessResult result = Launch({"--pass_num", "2", "--summary=summary.json"}).Wait();
  ASSERT_EQ(result.status, 0) << result;
  EXPECT_THAT(result.out, testing::StartsWith("run distribute training\nrun trainer\n"));
  EXPECT_EQ(result.out.find("epoch_1 start"), result.out.rfind("epoch_1 start"));
  EXPECT_TRUE(std::filesystem::exists(folder_ / "model_/epoch_2/weights.safetensors"));

  const auto summary = nlohmann::json::parse(folder_.Read("summary.json"));
  EXPECT_EQ(summary.at("examples"), 2 * kRows);
  EXPECT_EQ(summary.at("rows_skipped"), 0);
  EXPECT_EQ(summary.at("history").size(), 2U);
  // Any one of the five processes alone would have used less.
  EXPECT_GT(summary.at("cpu_seconds").get<double>(), 0.6 * result.cpu_seconds);
  EXPECT_LE(summary.at("cpu_seconds").get<double>(), result.cpu_seconds);
}

TEST_F(LaunchTest, TwoJobsAtOnceDoNotMeet) {
  Process first = Launch({"--model_dir=first", "--pass_num=3"});
  Process second = Launch({"--model_dir=second", "--pass_num=3"});
  ASSERT_EQ(first.Wait().status, 0) << first.Wait();
  ASSERT_EQ(second.Wait().status, 0) << second.Wait();
  EXPECT_EQ(folder_.Read("first/epoch_3/weights.safetensors"),
            folder_.Read("second/epoch_3/weights.safetensors"));
}

TEST_F(LaunchTest, BadInputIsReportedOnceWithStatusTwo) {
  folder_.Write("train_data/rest", "0,1 2 \n1,99 \n");
  const ProcessResult result = Launch({"--summary=summary.json"}).Wait();
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, MatchesRegex("rowhouse: train_data/rest:2: [^\n]*\n"));
  EXPECT_FALSE(std::filesystem::exists(folder_ / "summary.json"));
}

TEST_F(LaunchTest, WrongFlagsAreRefusedBeforeTraining) {
  for (const char* flag : {"--pservers=0", "--trainers=-1", "--role=trainer", "--base_lr=-1",
                           "--summary=train_data", "--summary=vocab_tag.txt/summary.json"}) {
    const ProcessResult result = Launch({flag}).Wait();
    EXPECT_EQ(result.status, 2) << flag;
    EXPECT_THAT(result.err, MatchesRegex("rowhouse: [^\n]*\n"));
    EXPECT_FALSE(std::filesystem::exists(folder_ / "model_/epoch_1")) << flag;
  }
}

TEST_F(LaunchTest, TheSummaryMayLieInANewModelFolder) {
  const ProcessResult result = Launch({"--model_dir=new", "--summary=new/s.json"}).Wait();
  ASSERT_EQ(result.status, 0) << result;
  EXPECT_EQ(nlohmann::json::parse(folder_.Read("new/s.json")).at("examples"), 10 * kRows);
  EXPECT_THAT(Launch({"--summary=absent/s.json"}).Wait().err,
              testing::StartsWith("rowhouse: absent/s.json: cannot create"));
}

TEST_F(LaunchTest, APipeIsRefusedForSeveralTrainersAndReadByOne) {
  const Path pipe = folder_.Write("pipes/file", "").replace_filename("pipe");
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  for (const Arguments& flags : {Arguments{"--train_dir=pipes"},
                                 {"--test_dir=pipes/pipe"},
                                 {"--vocab_text_path=pipes/pipe"},
                                 {"--vocab_tag_path=pipes/pipe"},
                                 {"--input=pipes/pipe"},
                                 {"--test_input=pipes/pipe", "--input=pipes/file"}}) {
    const ProcessResult result = Launch(flags).Wait();
    EXPECT_EQ(result.status, 2) << result;
    EXPECT_THAT(result.err, HasSubstr(flags[0].substr(0, flags[0].find('='))));
    EXPECT_THAT(result.err, HasSubstr("pipes/pipe is a pipe"));
  }
  Process alone = Launch({"--trainers=1", "--train_dir=pipes", "--pass_num=1", "--summary=s.json"});
  alone.WaitForOutput("run trainer");
  std::ofstream(pipe) << folder_.Read("train_data/part");
  ASSERT_EQ(alone.Wait().status, 0) << alone.Wait();
  EXPECT_EQ(nlohmann::json::parse(folder_.Read("s.json")).at("examples"), kRows);
}

TEST_F(LaunchTest, OwnDataIsAllTheDataAndNeedsTwoTags) {
  const Arguments flags = {"--data_split=own", "--pass_num=1", "--summary=s.json"};
  EXPECT_THAT(Launch(flags).Wait().err, HasSubstr("each trains on all rows"));
  EXPECT_EQ(nlohmann::json::parse(folder_.Read("s.json")).at("examples"), 2 * kRows);
  for (const auto& [rows, cause] : {std::pair{"1,2 \n1,3 \n", "one tag only"}, {"", "empty"}}) {
    folder_.Write("train_data/part", rows);
    const ProcessResult result = Launch(flags).Wait();
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, MatchesRegex(fmt::format("rowhouse: train_data: {}[^\n]*\n", cause)));
  }
}

TEST_F(LaunchTest, AModelTooLargeForTheDiskIsRefusedBeforeTraining) {
  if (space(folder_.path()).available > 16'000'000'000'000) GTEST_SKIP() << "it would fit";
  folder_.Write("vocab_text.txt", "4000000000\n");
  const ProcessResult result = Launch({"--emb_dim=1000"}).Wait();
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("model_: a model of 4000000000 words (vocab_text.txt) and 3"));
  EXPECT_THAT(result.err, HasSubstr("takes 16000.0 GB"));
  EXPECT_THAT(result.out, testing::Not(HasSubstr("epoch_1 start")));
}

TEST_F(LaunchTest, ADeadProcessEndsTheJobAndIsNamed) {
  const ProcessResult server = SignalMidRun(SIGKILL, 1);
  EXPECT_EQ(server.status, 1);
  EXPECT_THAT(server.err, HasSubstr("rowhouse: pserver 1 was ended by signal 9"));
  EXPECT_THAT(SignalMidRun(SIGKILL, 3).err, HasSubstr("rowhouse: trainer 1 was ended by signal 9"));
}

TEST_F(LaunchTest, NoChildOutlivesAnInterruptOrAKill) {
  for (const int signal : {SIGINT, SIGTERM}) {
    const ProcessResult result = SignalMidRun(signal);
    EXPECT_EQ(result.status, 1);
    EXPECT_EQ(result.err, "rowhouse: interrupted\n");
  }
  EXPECT_EQ(SignalMidRun(SIGKILL).status, 128 + SIGKILL);
}

}  // namespace
}  // namespace rowhouse
