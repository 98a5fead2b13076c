// What a snapshot knows of the data and the privacy that went into it, and what older ones do not.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <nlohmann/json.hpp>

#include "tests/cluster/cluster.h"

namespace rowhouse {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using Json = nlohmann::json;

const Flags kPrivate = {"--network=softmax", "--classes=3",  "--data_dir=rows.csv",
                        "--batch_size=4",    "--dp_sigma=1", "--snapshot_steps=2"};
// The commands of the stored samples. Each stands halfway, with the ledger of the whole run.
const std::map<std::string, Flags> kStored = {
    {"dp", Flags{"train", "--pass_num=2"} + kPrivate},
    {"dp_fedavg", Flags{"simulate", "--strategy=fedavg", "--trainers=2", "--rounds=4"} + kPrivate}};

class Provenance : public testing::Test {
 protected:
  ProcessResult Run(const Flags& flags) const {
    return RunProcess(flags, {.folder = folder_.path()});
  }

  Json Summary(const Flags& flags) {
    result_ = Run(flags + Flags{"--summary=summary.json"});
    EXPECT_EQ(result_.status, 0) << result_;
    return Json::parse(folder_.Read("summary.json"));
  }

  // Returns the command that resumes it.
  Flags CopySample(const std::string& format, const std::string& name) const {
    remove_all(folder_ / "s");
    fs::copy(Path("tests/cluster") / format / name, folder_ / "s", fs::copy_options::recursive);
    folder_.Write("rows.csv", ReadFile("tests/cluster/format_1/rows.csv", SIZE_MAX));
    return kStored.at(name) + Flags{"--snapshot_dir=s"};
  }

  void RemoveLedgers() const {
    for (const Path& file : fs::directory_iterator(folder_ / "s")) {
      if (file.extension() == ".json") remove(file);
    }
  }

  const TempFolder folder_;
  ProcessResult result_;
};

TEST_F(Provenance, StoredPrivateJobsGoOnWithTheirLedgers) {
  for (const char* format : {"format_1", "format_2", "format_3"}) {
    for (const auto& [name, flags] : kStored) {
      const Flags resume = CopySample(format, name);
      const double once = Summary(flags + Flags{"--snapshot_dir", format + name})["epsilon"];
      const double resumed = Summary(resume)["epsilon"];
      EXPECT_THAT(result_.err, HasSubstr("resuming from the snapshot"));
      EXPECT_GT(resumed, 1.1 * once) << format << " " << name;
      EXPECT_EQ(Summary(resume + Flags{"--data_dir=./../" + folder_.path().filename().string() +
                                       "/rows.csv"})["epsilon"],
                resumed);
    }
  }
}

TEST_F(Provenance, AJobOfTheFirstFormatWithoutItsLedgerGoesOnButNeverReportsAnEpsilon) {
  for (const auto& [name, flags] : kStored) {
    const Flags resume = CopySample("format_1", name);
    RemoveLedgers();
    for (int run = 0; run < 2; ++run) {
      const Json summary = Summary(resume);
      EXPECT_TRUE(summary.at("epsilon").is_null()) << summary;
      EXPECT_THAT(result_.err, HasSubstr("is unknown, so none is reported"));
      for (const Json& entry : summary["history"])
        EXPECT_TRUE(entry.value("epsilon", Json()).is_null());
    }
  }
}

TEST_F(Provenance, StepsPaidLaterNeverPassForTheMissingOnes) {
  for (const auto& [name, flags] : kStored) {
    const Flags resume = CopySample("format_1", name);
    RemoveLedgers();
    for (int run = 0; run < 3; ++run) {
      EXPECT_TRUE(Summary(resume).at("epsilon").is_null()) << name << " " << run;
      // As if it had been killed before its next snapshot.
      remove_all(folder_ / "s/server_0");
      fs::copy(Path("tests/cluster/format_1") / name / "server_0", folder_ / "s/server_0",
               fs::copy_options::recursive);
    }
  }
}

TEST_F(Provenance, TrainersWithEqualFilesKeepALedgerEach) {
  for (const char* file : {"p0.csv", "p1.csv"}) folder_.Write(file, NumberRows(16, 1));
  const Json summary =
      Summary({"simulate", "--strategy=fedavg", "--trainers=2", "--rounds=10", "--network=softmax",
               "--data_dir=p{id}.csv", "--batch_size=4", "--dp_epsilon=3", "--snapshot_dir=s"});
  EXPECT_NEAR(summary["epsilon"].get<double>(), 2.99, 0.01);
  EXPECT_THAT(result_.err, testing::Not(HasSubstr("sits out")));
}

TEST_F(Provenance, ANewJobThatCannotAffordAStepLeavesTheModelAlone) {
  folder_.Write("rows.csv", NumberRows(16, 1));
  const Flags job = {"--network=softmax", "--data_dir=rows.csv", "--batch_size=4", "--dp_epsilon=2",
                     "--snapshot_dir=s"};
  Summary(job);
  const auto models = HashesOfFiles(folder_ / "model_");
  remove_all(folder_ / "s/server_0");
  const ProcessResult again = Run(job);
  EXPECT_EQ(again.status, 2);
  EXPECT_THAT(again.err, HasSubstr("have used up --dp_epsilon"));
  EXPECT_EQ(HashesOfFiles(folder_ / "model_"), models);
}

TEST_F(Provenance, TestRowsAreComparedOnlyIfTheyDecideWhenTheJobEnds) {
  folder_.Write("rows.csv", NumberRows(64, 1));
  folder_.Write("a.csv", NumberRows(64, 2));
  folder_.Write("b.csv", NumberRows(64, 3));
  for (const bool has_target : {false, true}) {
    Flags job = {"simulate",   "--strategy=fedavg",   "--trainers=2",
                 "--rounds=2", "--data_dir=rows.csv", fmt::format("--snapshot_dir={}", has_target)};
    if (has_target) job.emplace_back("--target_accuracy=0.1");
    Summary(job + Flags{"--test_dir=a.csv"});
    EXPECT_EQ(Run(job + Flags{"--test_dir=b.csv"}).status, has_target ? 2 : 0);
  }
}

TEST_F(Provenance, NodesThatEnlistInAnotherOrderResumeWithTheirOwnLedgers) {
  folder_.Write("a.csv", NumberRows(16, 1));
  folder_.Write("b.csv", NumberRows(24, 2));
  const std::string server = FreeEndpoint();
  const Flags job = {"--strategy=fedavg", "--trainers=2", "--rounds=2",
                     "--network=softmax", "--classes=3",  "--batch_size=4",
                     "--dp_sigma=1",      "--endpoints",  server};
  const Flags contact = {"--scheduler_endpoint", FreeEndpoint()};
  for (const bool has_key : {false, true}) {
    remove_all(folder_ / "s");
    for (const Flags& order : {Flags{"a", "b"}, Flags{"b", "a"}}) {
      std::deque<Process> all;
      const auto start = [&](const Flags& flags) -> Process& {
        return all.emplace_back(contact + flags, ProcessOptions{.folder = folder_.path()});
      };
      start(job + Flags{"--role=pserver", "--snapshot_dir=s"});
      start(job + Flags{"--role=scheduler", "--data_dir=none"});
      for (const std::string& name : order) {
        start(Flags{"--role=auto", "--data_dir", name + ".csv", "--model_dir", name} +
              (has_key ? Flags{"--snapshot_dir", name} : Flags{}))
            .WaitForOutput("run trainer");
      }
      for (Process& process : all) EXPECT_EQ(process.Wait().status, 0) << process.Output();
    }
  }
}

TEST_F(Provenance, AJobWithoutItsLedgerOrKeyIsRefused) {
  for (const auto& [name, flags] : kStored) {
    for (const bool loses_key : {false, true}) {
      const Flags resume = CopySample("format_2", name);
      loses_key ? static_cast<void>(remove(folder_ / "s/fingerprint.key")) : RemoveLedgers();
      const ProcessResult result = Run(resume);
      EXPECT_EQ(result.status, 2);
      EXPECT_THAT(result.err, HasSubstr(loses_key ? "fingerprint.key is missing"
                                                  : "this privacy ledger holds 0 steps"));
      EXPECT_EQ(exists(folder_ / "s/fingerprint.key"), !loses_key);
    }
  }
}

TEST_F(Provenance, PrivateRowsHaveAChecksumThatOnlyTheirTrainerCanMake) {
  folder_.Write("rows.csv", NumberRows(16, 1));
  std::set<std::string> checksums;
  for (const char* snapshots : {"a", "b"}) {
    Summary(kStored.at("dp") + Flags{"--snapshot_dir", snapshots});
    const std::string label = folder_.Read(Path(snapshots) / "server_0/step_8/label.sst");
    checksums.insert(label.substr(label.find("\"checksum\":"), 25));
    EXPECT_EQ(status(folder_ / snapshots / "fingerprint.key").permissions(),
              fs::perms::owner_read | fs::perms::owner_write);
  }
  EXPECT_EQ(checksums.size(), 2);
}

TEST_F(Provenance, AnotherVocabularyOfTheSameSizeIsRefusedByExportAndByAResume) {
  for (const std::string tag : {"ant", "cat"}) {
    folder_.Write(tag + ".txt", fmt::format("__label__{} small\n__label__dog woof\n", tag));
    ASSERT_EQ(Run({"prepare", "--input", tag + ".txt", "--out", tag}).status, 0);
  }
  for (const char* strategy : {"sync", "fedavg"}) {
    const Flags job = {"--preset=benchmark", "--encoder=bag", "--strategy", strategy,
                       "--snapshot_dir",     strategy};
    Summary(job + Flags{"--input=cat.txt"});
    const Flags exporting = {"export", "--snapshot_dir", strategy, "--out",
                             fmt::format("{}_m", strategy)};
    const ProcessResult other = Run(exporting + Flags{"--vocab_text_path=ant/vocab_text.txt"});
    EXPECT_EQ(other.status, 2);
    EXPECT_THAT(other.err, HasSubstr("has other words or tags than the snapshot"));
    EXPECT_EQ(Run(exporting + Flags{"--vocab_text_path=cat/vocab_text.txt"}).status, 0);
    EXPECT_THAT(Run(job + Flags{"--input=ant.txt"}).err, HasSubstr("with other words or tags"));
  }
}

}  // namespace
}  // namespace rowhouse
