#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/errors.h"
#include "tests/support/files.h"
#include "tools/report/report.h"
#include "tools/report/sweep.h"

namespace rowhouse {

namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(Sweep, GivesEveryCombinationWithTheLastListFastest) {
  const auto run = [](const char* cohort, const char* rate) {
    return Settings{{"cohort", cohort}, {"base_lr", rate}};
  };
  EXPECT_THAT(
      ParseSweep(" cohort = 10, 30 ; --base_lr=0.1,0.01;"),
      ElementsAre(run("10", "0.1"), run("10", "0.01"), run("30", "0.1"), run("30", "0.01")));
  EXPECT_THAT(ParseSweep(""), ElementsAre(Settings()));
}

TEST(Sweep, NamesWhatIsMalformed) {
  const auto refusal = [](const std::string& text) { return ErrorOf([&] { ParseSweep(text); }); };
  EXPECT_THAT(refusal("a=1;b"), HasSubstr("\"b\" has no '='"));
  EXPECT_THAT(refusal("a=1,b=2"), HasSubstr("lacks a ';'"));
  EXPECT_THAT(refusal("=1"), HasSubstr("no name"));
  EXPECT_THAT(refusal("a=1,,2"), HasSubstr("lacks a value"));
  EXPECT_THAT(refusal("a=1,1"), HasSubstr("twice"));
  EXPECT_THAT(refusal("a=1;a=2"), HasSubstr("repeats a name"));
  const std::string ten = "=0,1,2,3,4,5,6,7,8,9;";
  const std::string thousand = "a" + ten + "b" + ten + "c" + ten;
  EXPECT_EQ(ParseSweep(thousand).size(), kMostRuns);
  EXPECT_THAT(refusal(thousand + "d=1,2"), HasSubstr("over 1000 runs"));
}

class Report : public ::testing::Test {
 protected:
  void Write(const std::vector<std::string>& summaries) {
    WriteReport(folder_.path() / "new", summaries);
  }
  std::string Read(const char* file) const { return folder_.Read(Path("new") / file); }

  TempFolder folder_;
};

TEST_F(Report, TakesItsColumnsFromTheSummaries) {
  Write({R"({"settings": {"cohort": 10, "seed": 1}, "examples": 600, "rounds_to_target": null,
             "history": [{"index": 1, "loss": 2.5, "accuracy": 0.75},
                         {"index": 2, "loss": null, "accuracy": 0.5, "novel": -7}]})",
         R"({"settings": {"cohort": 30, "seed": 1, "secure": true}, "rounds_to_target": 1,
             "epsilon": 2.5, "history": [{"index": 1, "loss": 1.5}]})"});
  EXPECT_EQ(Read("settings.csv"), "run,cohort,seed,secure\n1,10,1,\n2,30,1,true\n");
  EXPECT_EQ(Read("rounds.csv"),
            "run,index,loss,accuracy,novel\n1,1,2.5,0.75,\n1,2,,0.5,-7\n2,1,1.5,,\n");
  EXPECT_EQ(Read("summary.csv"),
            "run,rounds,loss,accuracy,best_accuracy,examples,rounds_to_target,epsilon\n"
            "1,2,,0.5,0.75,600,,\n2,1,1.5,,,,1,2.5\n");
  const std::string page = Read("report.html");
  EXPECT_THAT(page, HasSubstr("<h1>Accuracy by round</h1>"));
  EXPECT_THAT(page, HasSubstr(">cohort=30, secure=true</li>"));
  // From the top of the axis to its bottom, and from its middle to its end.
  EXPECT_THAT(page, HasSubstr("points='546.0,14.0 1016.0,414.0 '"));
  for (const char* outside : {"<script", "http", "src="})
    EXPECT_THAT(page, Not(HasSubstr(outside)));
}

TEST_F(Report, DrawsTheLossOfAnyRunsWithoutAccuracy) {
  for (const std::string second : {"0", "1", "1e30", "-5", "null"}) {
    Write(
        {R"({"history": [{"index": 1, "loss": 1}, {"index": 2, "loss": )" + second + "}]}", "{}"});
    const std::string page = Read("report.html");
    EXPECT_THAT(page, HasSubstr("<h1>Loss by pass</h1>"));
    EXPECT_THAT(page, HasSubstr("<circle"));
    for (const char* wrong : {"nan", "inf"}) EXPECT_THAT(page, Not(HasSubstr(wrong)));
  }
  Write({});
  EXPECT_THAT(Read("report.html"), HasSubstr("No run has"));
  EXPECT_THAT(ErrorOf<Error>([&] { Write({"{}", "{"}); }), HasSubstr("run 2"));
}

TEST_F(Report, KeepsTextAsText) {
  Write({R"({"settings": {"<i>": "=1+2"}, "history": [{"loss": 1}]})",
         R"({"settings": {"<i>": "a,\"<b>\"\n'&"}})"});
  EXPECT_EQ(Read("settings.csv"), "run,<i>\n1,'=1+2\n2,\"a,\"\"<b>\"\"\n'&\"\n");
  const std::string page = Read("report.html");
  EXPECT_THAT(page, HasSubstr("a,&#34;&#60;b&#62;&#34; &#39;&#38;"));
  for (const char* tag : {"<i>", "<b>"}) EXPECT_THAT(page, Not(HasSubstr(tag)));
}

TEST_F(Report, KeepsThePageOfALongRunSmallAndItsExtremesInSight) {
  std::string history;
  for (int round = 1; round <= 20'000; ++round) {
    history += round == 10'001 ? R"({"accuracy": 0},)" : R"({"accuracy": 1},)";
  }
  Write({R"({"history": [)" + history + "{}]}"});
  EXPECT_LT(Read("report.html").size(), 50'000);
  EXPECT_THAT(Read("report.html"), HasSubstr("546.0,414.0"));
}

}  // namespace

}  // namespace rowhouse
