#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>

#include "tests/support/files.h"
#include "tests/support/process.h"

namespace rowhouse {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kEraseLine = "\r\x1b[K";

// What stays on a terminal that was sent these bytes.
std::string Screen(const std::string& bytes) {
  std::string screen;
  std::istringstream lines(bytes);
  for (std::string line; std::getline(lines, line);) {
    const size_t erased = line.rfind(kEraseLine);
    screen += erased == std::string::npos ? line : line.substr(erased + kEraseLine.size());
    screen += '\n';
  }
  return screen;
}

class ConsoleTest : public testing::Test {
 protected:
  ConsoleTest() {
    std::string rows = "label,text\n";
    for (int round = 0; round < 50; ++round) rows += "cold,ice\nwarm,sun\nwarm,fire\n";
    folder_.Write("train.csv", rows);
    folder_.Write("test.csv", "label,text\ncold,ice\ncold,ice\ncold,ice\nwarm,sun\n");
  }

  static std::string Train(const std::string& rest = "") {
    return "'" + RowhouseBinary().string() +
           "' train --input=train.csv --test_input=test.csv --preset=benchmark --hid_dim=8 "
           "--optimizer=adagrad --base_lr=0.1 --pass_num=3 " +
           rest;
  }

  ProcessResult Run(const Path& program, const std::vector<std::string>& arguments) const {
    ProcessResult result = RunProcess(
        arguments,
        {.program = program, .folder = folder_.path(), .environment = {{"TERM", "xterm"}}});
    EXPECT_EQ(result.status, 0) << result;
    return result;
  }

  std::string Log() const { return Run("/bin/sh", {"-c", Train()}).err; }

  // util-linux's `script` gives a command a terminal, and copies what it is sent.
  std::string OnTerminal(const std::string& command) const {
    return Run("/usr/bin/script", {"--quiet", "--return", "--command", command, "/dev/null"}).out;
  }

  TempFolder folder_;
};

TEST_F(ConsoleTest, SetsTheScoreBesideTheCommonestTrainingTags) {
  EXPECT_THAT(Log(), AllOf(HasSubstr("scores 1.0000; always answering \"warm\", the commonest tag, "
                                     "scores 0.2500"),
                           Not(HasSubstr("no better"))));
  folder_.Write("test.csv", "label,text\nwarm,sun\n");
  EXPECT_THAT(Log(), HasSubstr("warning: the model is no better than the commonest tag; check"));
}

TEST_F(ConsoleTest, ShowsABarOnATerminalAndLeavesNoTraceOfIt) {
  for (const char* redirection : {"", ">log"}) {
    const std::string sent = OnTerminal(Train(redirection));
    EXPECT_THAT(sent, ContainsRegex("%  pass 1/3  [0-9]+ rows/s  loss [0-9.]+  [0-9:]+ left"));
    EXPECT_THAT(Screen(sent),
                AllOf(HasSubstr("\nnote: epoch 1: test accuracy"), Not(HasSubstr("rows/s"))));
  }
}

TEST_F(ConsoleTest, ShowsNoBarWhereItCouldNotEraseIt) {
  EXPECT_THAT(Log(), Not(HasSubstr("rows/s")));
  EXPECT_THAT(OnTerminal(Train("| cat")), Not(HasSubstr("rows/s")));
  EXPECT_THAT(OnTerminal("TERM=dumb " + Train()), Not(HasSubstr("rows/s")));
}

}  // namespace
}  // namespace rowhouse
