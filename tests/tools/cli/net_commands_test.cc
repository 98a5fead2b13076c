// The commands on nets, which take numbers or images.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "models/export/model_dir.h"
#include "tests/models/export/saving.h"
#include "tests/support/save_net.h"
#include "tests/tools/cli/command_test.h"

namespace rowhouse {
namespace {

using testing::HasSubstr;

// The folder `m` has two nets for 2 numbers, whose logits are (y, x, 0) in epoch 1 and (x, y, 0) in
// epoch 2, which is current. The folder `pixels` is the second, for images.
class NetCommands : public CommandTest {
 protected:
  NetCommands() {
    SaveSoftmax("m/epoch_1", {.width = 2}, {0, 1, 0, 1, 0, 0});
    SaveSoftmax("m/epoch_2", {.width = 2}, {1, 0, 0, 0, 1, 0});
    SaveSoftmax("pixels", {InputShape::Value::kPixel, 1, 2, 1}, {1, 0, 0, 0, 1, 0});
    PublishCurrent(SystemDisk(), folder_ / "m", 2);
    folder_.Write("data/test.csv", "x,y,label\n2,1,0\n0.5,3,1\n-1,-2,2\n1,0,1\n1,2,7\n");
  }

  void SaveSoftmax(const Path& name, const InputShape& input,
                   const std::vector<float>& weights) const {
    const std::vector<float> bias(3);
    SaveNet(SystemDisk(), folder_ / name, {NetKind::kSoftmax, input, 3},
            std::vector<TableView>{{.dense = weights}, {.dense = bias}});
  }

  std::string Refusal(const Arguments& arguments, const std::string& input = "") const {
    const ProcessResult result = Run(arguments, input);
    EXPECT_EQ(result.status, 2) << result;
    return result.err;
  }
};

TEST_F(NetCommands, ResnetTrainsOnCifarFilesButNotUnderDp) {
  const std::string black(3073, 0);
  const std::string white = '\1' + std::string(3072, '\xFF');
  folder_.Write("cifar/data_batch_1.bin", black + white);
  folder_.Write("cifar/test_batch.bin", black + '\1' + black.substr(1));
  Arguments train = {"--network=resnet18", "--data_dir=cifar", "--pass_num=1", "--model_dir=r"};
  Output(train);
  // The two test images are alike, so one is right.
  EXPECT_EQ(Output({"infer", "--model_dir=r", "--data_dir=cifar"}), "epoch:1\tacc:0.500000\n");
  EXPECT_THAT(Output({"inspect", "r"}), testing::ContainsRegex("resnet18 +cifar .* 11169858 "));
  train.emplace_back("--dp_sigma=1");
  EXPECT_THAT(Refusal(train), HasSubstr("batch norm mixes the examples"));
}

TEST_F(NetCommands, InferScoresEachEpochAndCountsAnUnknownClassAsAMiss) {
  EXPECT_EQ(Output({"infer", "--model_dir=m", "--data_dir=data"}),
            "epoch:1\tacc:0.400000\nepoch:2\tacc:0.600000\n");
  EXPECT_THAT(
      Output({"infer", "--model_dir=m/epoch_2", "--data_dir=data", "--k=2", "--json"}),
      HasSubstr(
          R"("rows":5,"acc":0.600000,"k":2,"precision":0.400000,"recall":0.800000,"mean_rank":1.250000,"unknown_tags":1,)"));
}

TEST_F(NetCommands, InferRefusesDataThatTheModelCannotTake) {
  folder_.Write("other/train.csv", "1,2,0\n");
  Save(Colours().network, folder_ / "text", nullptr);
  EXPECT_THAT(Refusal({"infer", "--model_dir=pixels", "--data_dir=data"}),
              HasSubstr("an example is 2 numbers, but pixels takes 2 x 1 pixels"));
  EXPECT_THAT(Refusal({"infer", "--model_dir=m", "--data_dir=other"}), HasSubstr("no test rows"));
  EXPECT_THAT(Refusal({"infer", "--model_dir=m", "--test_dir=data"}), HasSubstr("with --data_dir"));
  EXPECT_THAT(Refusal({"infer", "--model_dir=text", "--data_dir=data"}), HasSubstr("takes text"));
  EXPECT_THAT(Refusal({"infer", "--model_dir=m", "--data_dir=data", "--test_dir=data"}),
              HasSubstr("give either"));
  EXPECT_THAT(Refusal({"infer", "--model_dir=m", "--data_dir=data", "--text_column=1"}),
              HasSubstr("is for text"));
}

TEST_F(NetCommands, PredictGivesClassesAndProbabilities) {
  // 0.693147 is ln 2.
  EXPECT_EQ(Output({"predict", "--model_dir=m"}, "0.693147,0\n\n -1e3 , +1e-99\r\n"),
            "0\t0.500000\n\n1\t0.500000\n");
  EXPECT_EQ(Output({"predict", "--model_dir=m", "--k=-1"}, "-900,-800"),
            "2\t1.000000\t1\t0.000000\t0\t0.000000\n");
  folder_.Write("images.csv", "0,255\n");
  EXPECT_EQ(
      Output({"predict", "--model_dir=pixels", "--k=3", "--threshold=0.3", "--json", "images.csv"}),
      "[{\"tag\":\"1\",\"score\":0.576117}]\n");
}

TEST_F(NetCommands, PredictNamesTheLineThatIsNoExample) {
  const Arguments predict = {"predict", "--model_dir=m"};
  EXPECT_THAT(Refusal(predict, "1,2\n1,2,0\n"),
              HasSubstr(":2: 3 values, but the model takes 2 numbers"));
  for (const std::string bad : {"y", "", "nan", "1e39", "2 3"}) {
    EXPECT_THAT(Refusal(predict, "1," + bad), HasSubstr(":1: value 2 is \"" + bad + "\""));
  }
  for (const std::string bad : {"0.5", "256", "-1"}) {
    EXPECT_THAT(Refusal({"predict", "--model_dir=pixels"}, "1," + bad), HasSubstr("from 0 to 255"));
  }
  SaveSoftmax("steep", {.width = 2}, {9, 0, 0, 0, 0, 0});
  EXPECT_THAT(Refusal({"predict", "--model_dir=steep"}, "3e38,0"), HasSubstr("overflows"));
  EXPECT_THAT(Refusal({"predict", "--model_dir=m", "--input_format=csv"}),
              HasSubstr("is for text"));
}

TEST_F(NetCommands, ExportWritesOnnxButNoVectors) {
  EXPECT_EQ(Output({"export", "--model_dir=m", "--out=m.onnx"}),
            "m.onnx: 2 numbers and 3 classes, from m/epoch_2\n");
  EXPECT_THAT(folder_.Read("m.onnx"), HasSubstr("probabilities"));
  EXPECT_THAT(Refusal({"export", "--model_dir=m", "--format=vec", "--out=m.vec"}),
              HasSubstr("no word vectors"));
}

TEST_F(NetCommands, InspectDescribesAndVerifiesANetAlsoAmongModelsOfText) {
  EXPECT_EQ(
      Output({"inspect", "pixels", "--json"}),
      R"({"type":"model","network":"softmax","input":"pixel","channels":1,"height":2,"width":1,"classes":3,"parameters":9,"bytes":164})"
      "\n");
  Save(Colours().network, folder_ / "m/epoch_3", nullptr);
  EXPECT_THAT(Output({"inspect", "m"}), testing::AllOf(HasSubstr("softmax"), HasSubstr("conv")));
  std::string weights = folder_.Read("pixels/weights.safetensors");
  weights.back() ^= 1;
  folder_.Write("pixels/weights.safetensors", weights);
  EXPECT_THAT(Refusal({"inspect", "pixels"}), HasSubstr("checksum"));
}

}  // namespace
}  // namespace rowhouse
