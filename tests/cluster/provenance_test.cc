// What a snapshot knows of the data and the privacy that went into it, and what older ones do not.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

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
  for (const char* format : {"format_1", "format_2"}) {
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

TEST_F(Provenance, AJobWithoutItsLedgerOrKeyIsRefused) {
  for (const auto& [name, flags] : kStored) {
    for (const bool loses_key : {false, true}) {
      const Flags resume = CopySample("format_2", name);
      loses_key ? static_cast<void>(remove(folder_ / "s/fingerprint.key")) : RemoveLedgers();
      const ProcessResult result = Run(resume);
      EXPECT_EQ(result.status, 2);
      EXPECT_THAT(result.err, HasSubstr("this privacy ledger holds 0 steps of the job"));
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
