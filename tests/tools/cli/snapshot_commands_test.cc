// inspect, redeal, export and bench, on snapshots.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "models/export/inference_model.h"
#include "models/tagspace/tagspace.h"
#include "ps/base/bytes.h"
#include "ps/snapshot/snapshots.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

namespace rowhouse {
namespace {

using ::testing::HasSubstr;

constexpr TagSpaceConfig kConfig{.words = 5, .tags = 2, .emb_dim = 3, .hid_dim = 4, .win_size = 2};
constexpr std::array kTrainedRow = {1.5F, 2.5F, 3.5F};

class SnapshotCommands : public testing::Test {
 protected:
  // Steps 1 and 2 of a job on two servers; the second has a trained row.
  SnapshotCommands() {
    const TagSpace model(kConfig, {}, 1);
    for (ShardId shard{0, 2}; shard.index < 2; ++shard.index) {
      TableSet tables(TableMemoryLimit());
      for (const TableSpec& spec : model.Tables()) tables.Declare(spec, BlockOf(spec, shard));
      Snapshots snapshots({folder_ / ("job/server_" + std::to_string(shard.index))}, shard, tables);
      Save(snapshots, 1);
      if (const Key key = 4; ShardOfKey(key, 2) == shard.index) {
        tables.Find(HashBytes("text_emb")).Apply({{&key, 1}}, kTrainedRow.data(), Action::kAssign);
      }
      Save(snapshots, 2);
    }
  }

  static void Save(Snapshots& snapshots, uint64_t step) {
    snapshots.StartSave({.step = step, .job = {{"strategy", "sync"}}});
    snapshots.Finish();
  }

  void SaveWithoutTables(const Path& name) const {
    TableSet none(0);
    Snapshots snapshots({folder_ / name}, {}, none);
    Save(snapshots, 2);
  }

  ProcessResult Expect(int status, const std::vector<std::string>& arguments) const {
    ProcessResult result = RunProcess(arguments, {.folder = folder_.path()});
    EXPECT_EQ(result.status, status) << result;
    return result;
  }

  void Damage(const Path& file) const {
    folder_.Write(file, folder_.Read(file).replace(20, 4, "harm"));
  }

  TempFolder folder_;
};

TEST_F(SnapshotCommands, InspectDescribesAndVerifies) {
  EXPECT_THAT(Expect(0, {"inspect", "job"}).out, HasSubstr("snapshots: 4"));
  EXPECT_THAT(Expect(0, {"inspect", "job/server_1"}).out, HasSubstr("snapshots: 2"));
  EXPECT_THAT(Expect(0, {"inspect", "job/server_1/step_2", "--json"}).out,
              HasSubstr(R"({"name":"text_emb","kind":"sparse","width":3)"));

  Damage("job/server_1/step_2/layer_0.sst");
  for (const char* path : {"job", "job/server_1", "job/server_1/step_2/"}) {
    EXPECT_THAT(Expect(2, {"inspect", path}).err, HasSubstr("step_2/layer_0.sst is damaged"));
  }
  Expect(0, {"inspect", "job/server_1/step_1"});
}

TEST_F(SnapshotCommands, RedealKeepsTheModelAndTheTrainersFolders) {
  SaveWithoutTables("job/trainer_1");
  Expect(0, {"redeal", "--snapshot_dir=job", "--pservers=3", "--out=new/three/"});
  EXPECT_EQ(folder_.Read("new/three/trainer_1/step_2/label.sst"),
            folder_.Read("job/trainer_1/step_2/label.sst"));
  Expect(0, {"export", "--snapshot_dir=job", "--out=a"});
  Expect(0, {"export", "--snapshot_dir=new/three", "--out=b"});
  EXPECT_EQ(folder_.Read("a/weights.safetensors"), folder_.Read("b/weights.safetensors"));
  EXPECT_THAT(folder_.Read("a/weights.safetensors"), HasSubstr(std::string(AsBytes(kTrainedRow))));
}

TEST_F(SnapshotCommands, ExportTakesNamesAndPassesOverDamage) {
  folder_.Write("five.csv", "tag,text\nx,a b c\ny,d e\n");
  folder_.Write("two.csv", "tag,text\nx,a\ny,b\n");
  Expect(0, {"prepare", "--input=five.csv", "--out=five"});
  Expect(0, {"prepare", "--input=two.csv", "--out=two"});
  const auto with_names = [](const std::string& prepared) -> std::vector<std::string> {
    return {"export", "--snapshot_dir=job", "--out=model",
            "--vocab_text_path=" + prepared + "/vocab_text.txt"};
  };
  EXPECT_THAT(Expect(2, with_names("two")).err, HasSubstr("the snapshot for 5 and 2"));

  Damage("job/server_0/step_2/label.sst");
  const ProcessResult result = Expect(0, with_names("five"));
  EXPECT_THAT(result.err, HasSubstr("label.sst is damaged"));
  EXPECT_THAT(result.out, HasSubstr("step 1"));
  const InferenceModel model(folder_ / "model");
  EXPECT_EQ(model.config().win_size, kConfig.win_size);
  EXPECT_NE(model.names(), nullptr);
}

TEST_F(SnapshotCommands, RefuseWhatWouldLoseOrInventSomething) {
  EXPECT_THAT(Expect(2, {"redeal", "--snapshot_dir=job", "--pservers=3", "--out=job"}).err,
              HasSubstr("give a new folder"));
  EXPECT_THAT(Expect(2, {"redeal", "--snapshot_dir=job", "--out=x"}).err, HasSubstr("--pservers"));
  EXPECT_THAT(Expect(2, {"export", "--snapshot_dir=none", "--out=x"}).err, HasSubstr("no folder"));
  SaveWithoutTables("other/server_0");
  EXPECT_THAT(Expect(2, {"export", "--snapshot_dir=other", "--out=x"}).err,
              HasSubstr("not of a model of `train`"));
  EXPECT_FALSE(exists(folder_ / "x"));
}

TEST_F(SnapshotCommands, BenchSavesAndRestores) {
  EXPECT_THAT(Expect(0, {"bench", "snapshot", "--keys=20000", "--json"}).out,
              HasSubstr("restore_rows_per_second"));
}

}  // namespace
}  // namespace rowhouse
