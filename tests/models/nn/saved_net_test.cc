#include "models/export/saved_net.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "models/export/tagger.h"
#include "tests/models/export/failing_disk.h"
#include "tests/models/nn/reference.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"
#include "tests/support/save_net.h"

namespace rowhouse {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class SavedNetTest : public testing::Test {
 protected:
  void Save(const Values& values, Disk& disk = SystemDisk()) const {
    SaveNet(disk, folder_ / "m", config_, ViewsOf(values));
  }

  Values Load() const {
    const SavedNet net(folder_ / "m");
    EXPECT_EQ(net.config(), config_);
    Values values;
    for (const TableView& table : net.tables())
      values.emplace_back(table.dense.begin(), table.dense.end());
    return values;
  }

  std::string LoadError() const {
    return ErrorOf([&] { SavedNet net(folder_ / "m"); });
  }

  ptrdiff_t Entries() const {
    return std::ranges::distance(std::filesystem::directory_iterator(folder_.path()));
  }

  TempFolder folder_;
  // As in the stored sample.
  NetConfig config_{NetKind::kSoftmax, {.width = 2}, 3};
  Values values_{{1, 2, 3, 4, 5, 6}, {0.5, 0, -0.5}};
};

TEST_F(SavedNetTest, ReadsBackEveryKind) {
  Random random(1);
  for (const NetKind kind : {NetKind::kSoftmax, NetKind::kMlp, NetKind::kCnn, NetKind::kCtr}) {
    config_ = {kind, {InputShape::Value::kPixel, 2, 4, 5}, 3};
    const Values values = RandomValues(Net(config_, Optimizer(), /*seed=*/1), random);
    Save(values);
    EXPECT_EQ(Load(), values);
    EXPECT_EQ(folder_.Read("m/weights.safetensors").size(), WeightsBytes(config_));
  }
}

TEST_F(SavedNetTest, OpensAndStillWritesTheStoredSampleOfVersion1) {
  const Path sample = "tests/models/nn/version_1";
  const std::array numbers = {1.0F, 10.0F};
  EXPECT_THAT(SavedNet(sample).Logits(std::array{Example{.numbers = numbers}}),
              testing::ElementsAre(41.5, 52, 62.5));
  Save(values_);
  for (const char* name : {"model.json", "weights.safetensors"}) {
    EXPECT_EQ(folder_.Read(Path("m") / name), ReadFile(sample / name, 1000));
  }
}

TEST_F(SavedNetTest, AFailureAtAnyPointLeavesTheOldModelAndNothingElse) {
  const Values old = {{0, 0, 0, 0, 0, 7}, {0, 0, 0}};
  Save(old);
  const auto error_after = [&](int operations) {
    FailingDisk disk(operations);
    return ErrorOf<Error>([&] { Save(values_, disk); });
  };
  int operations = 0;
  for (; error_after(operations) == "disk full"; ++operations) {
    EXPECT_EQ(Entries(), 1);
    EXPECT_EQ(Load(), old);
  }
  EXPECT_GT(operations, 8);
  EXPECT_EQ(Load(), values_);
}

TEST_F(SavedNetTest, ADivergedRunSavesNothing) {
  values_[1][2] = NAN;
  EXPECT_THAT(ErrorOf<Error>([&] { Save(values_); }), HasSubstr("training diverged: fc1_b"));
  EXPECT_EQ(Entries(), 0);
}

TEST_F(SavedNetTest, RefusesEveryTruncationAndEveryChangedByte) {
  Save(values_);
  for (const std::string name : {"m/model.json", "m/weights.safetensors"}) {
    const std::string whole = folder_.Read(name);
    // The last newline of model.json means nothing.
    for (size_t i = 0; i + 1 < whole.size(); ++i) {
      folder_.Write(name, whole.substr(0, i));
      ASSERT_THAT(LoadError(), HasSubstr(name)) << i;
      std::string changed = whole;
      changed[i] ^= 1;
      folder_.Write(name, changed);
      ASSERT_THAT(LoadError(), AllOf(HasSubstr("/m/"), Not(HasSubstr("\n")))) << name << " " << i;
    }
    folder_.Write(name, whole);
    EXPECT_EQ(LoadError(), "no error");
  }
}

TEST_F(SavedNetTest, SaysWhatIsWrongWithItsNetwork) {
  const auto error_after_edit = [&](const std::string& from, const std::string& to) {
    Save(values_);
    std::string json = folder_.Read("m/model.json");
    folder_.Write("m/model.json", json.replace(json.find(from), from.size(), to));
    return LoadError();
  };
  EXPECT_THAT(error_after_edit("softmax", "lstm"), HasSubstr(R"(/network/kind is "lstm")"));
  EXPECT_THAT(error_after_edit("float", "half"), HasSubstr(R"(/network/input is "half")"));
  EXPECT_THAT(error_after_edit("softmax", "cnn"), HasSubstr("no model can have"));
  EXPECT_THAT(error_after_edit("softmax", "mlp"), HasSubstr("not the tensors of the network"));
}

TEST_F(SavedNetTest, IsRefusedByATagger) {
  Save(values_);
  EXPECT_THAT(ErrorOf([&] { Tagger tagger(folder_ / "m"); }),
              HasSubstr("the network softmax takes numbers, not text"));
}

}  // namespace
}  // namespace rowhouse
