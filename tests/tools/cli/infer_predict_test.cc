// infer, predict and export, on saved models of text.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <csignal>

#include "models/export/model_dir.h"
#include "models/export/onnx.h"
#include "ps/base/descriptor.h"
#include "ps/base/error.h"
#include "tests/models/export/saving.h"
#include "tests/tools/cli/command_test.h"

namespace rowhouse {
namespace {

// The folder `m` has the colours as epochs 2, which is current, and 11, and as epoch 1 with two
// tags swapped. The folder `ids` is the colours without names.
class SavedModelTest : public CommandTest {
 protected:
  SavedModelTest() {
    Colours colours;
    Save(colours.network, folder_ / "ids", nullptr);
    Save(colours.network, folder_ / "m/epoch_2", &colours.names);
    Save(colours.network, folder_ / "m/epoch_11", &colours.names);
    colours.network.tables[TagSpace::kTagEmb] = {0, 1, 0, 1, 0, 0, 0, 0, 1};
    Save(colours.network, folder_ / "m/epoch_1", &colours.names);
    PublishCurrent(SystemDisk(), folder_ / "m", 2);
    folder_.Write("test/a.txt", "0,0 0 \n1,1 \n");
    folder_.Write("test/b.txt", "2,3 2 \n0,2 \n");
  }

  void ExpectRefusal(const Arguments& arguments, const std::string& cause) const {
    const ProcessResult result = Run(arguments, "red\n");
    EXPECT_EQ(result.status, 2) << result;
    EXPECT_EQ(result.out, "");
    EXPECT_THAT(result.err, testing::HasSubstr(cause));
    EXPECT_EQ(std::ranges::count(result.err, '\n'), 1) << result;
  }
};

using ExportTest = SavedModelTest;
using InferTest = SavedModelTest;
using PredictTest = SavedModelTest;

TEST_F(InferTest, ScoresEachSavedEpochInTheRange) {
  EXPECT_EQ(Output({"infer", "--model_dir=m", "--test_dir=test"}),
            "epoch:1\tacc:0.250000\nepoch:2\tacc:0.750000\nepoch:11\tacc:0.750000\n");
  folder_.Write("tags.txt", "3\n");
  EXPECT_EQ(Output({"infer", "--model_dir", "m", "--test_dir", "test", "--start_index", "2",
                    "--last_index", "10", "--vocab_tag_path", "tags.txt", "--batch_size", "1000",
                    "--use_cuda", "0"}),
            "epoch:2\tacc:0.750000\n");
  EXPECT_EQ(Output({"infer", "--model_dir=m/epoch_1/", "--test_dir=test"}),
            "epoch:1\tacc:0.250000\n");
  EXPECT_EQ(Output({"infer", "--model_dir=ids", "--test_dir=test"}), "epoch:0\tacc:0.750000\n");
}

TEST_F(InferTest, ScoresLabelledTextWithUnknownWordsAndTagsAsMisses) {
  folder_.Write("test.csv", "text,kind\nA RED car,warm\nred,warm\nsky,warm\npink,warm\nred,hot\n");
  EXPECT_EQ(Output({"infer", "--model_dir=m/epoch_2", "--test_input=test.csv", "--tag_column=kind",
                    "--text_column=text"}),
            "epoch:2\tacc:0.400000\n");
  ExpectRefusal({"infer", "--model_dir=ids", "--test_input=test.csv"}, "knows ids but no words");
}

TEST_F(InferTest, GivesScoresAtKAndATableOfTags) {
  // The last row's tag ties with "leafy", at a cosine of 0, and ranks before it.
  EXPECT_EQ(Output({"infer", "--model_dir=m/epoch_2", "--test_dir=test", "--k=2", "--per_tag"}),
            "epoch:2\tacc:0.750000\tP@2:0.500000\tR@2:1.000000\tmean_rank:1.250000\t"
            "commonest_acc:0.500000\n"
            "     rows predicted precision    recall        F1  tag\n"
            "        2         4  0.500000  1.000000  0.666667  warm\n"
            "        1         2  0.500000  1.000000  0.666667  leafy\n"
            "        1         2  0.500000  1.000000  0.666667  cold\\t\"wet\"\n");
  EXPECT_THAT(Output({"infer", "--model_dir=ids", "--test_dir=test", "--k=-1"}),
              testing::HasSubstr("\tP@3:0.333333\tR@3:1.000000\t"));
  ExpectRefusal({"infer", "--model_dir=m", "--test_dir=test", "--k=0"}, "--k=0");
}

TEST_F(InferTest, GivesJsonWithNullForAShareOfNothing) {
  folder_.Write("one/a.txt", "1,0 \n");
  EXPECT_EQ(
      Output({"infer", "--model_dir=ids", "--test_dir=one", "--json", "--per_tag"}),
      R"({"epoch":0,"rows":1,"acc":0.000000,"k":1,"precision":0.000000,"recall":0.000000,)"
      R"("mean_rank":2.000000,"unknown_tags":0,"commonest_tag":"1","commonest_acc":1.000000,)"
      R"("tags":[)"
      R"({"tag":"1","rows":1,"predicted":0,"precision":null,"recall":0.000000,"f1":0.000000},)"
      R"({"tag":"0","rows":0,"predicted":1,"precision":0.000000,"recall":null,"f1":0.000000})"
      "]}\n");
}

TEST_F(InferTest, RefusesIdsOfAnotherVocabularyThanTheModels) {
  const auto prepare = [&](std::string_view rows) {
    folder_.Write("in.csv", "label,text\n" + std::string(rows));
    Output({"prepare", "--input=in.csv", "--test_input=in.csv", "--out=."});
  };
  prepare("a,one\nb,two\n");
  Output({"train", "--model_dir=new", "--pass_num=1", "--base_lr=0.1", "--hid_dim=8"});
  EXPECT_THAT(Output({"infer", "--model_dir=new", "--test_dir=test_data"}),
              testing::StartsWith("epoch:1\tacc:"));
  prepare("a,one\nb,six\n");
  ExpectRefusal({"infer", "--model_dir=new", "--test_dir=test_data"},
                "than that of new/epoch_1; prepare the test rows");
  ExpectRefusal({"infer", "--model_dir=ids", "--test_dir=test_data"}, "another vocabulary");
}

TEST_F(InferTest, GivesNoScoreWithoutEpochsOrRows) {
  folder_.Write("empty/a.txt", "");
  folder_.Write("bad/a.txt", "0,1 \n0,4 \n");
  folder_.Write("tags.txt", "4\n");
  ExpectRefusal({"infer", "--model_dir=m"}, "--test_dir");
  ExpectRefusal({"infer", "--model_dir=m", "--test_dir=empty"}, "empty");
  ExpectRefusal({"infer", "--model_dir=m", "--test_dir=bad"}, "a.txt:2");
  ExpectRefusal({"infer", "--model_dir=none", "--test_dir=test"}, "none: cannot open");
  ExpectRefusal({"infer", "--model_dir=test", "--test_dir=test"}, "no saved epoch");
  ExpectRefusal({"infer", "--model_dir=m", "--test_dir=test", "--start_index=12"}, "has 1 to 11");
  ExpectRefusal({"infer", "--model_dir=m", "--test_dir=test", "--start_index=2", "--last_index=1"},
                "--last_index=1");
  ExpectRefusal({"infer", "--model_dir=m", "--test_dir=test", "--vocab_tag_path=tags.txt"},
                "says 4 tags");
}

TEST_F(PredictTest, AnswersEachLineAndLeavesUnknownTextBlank) {
  std::string input;
  std::string expected;
  for (int round = 0; round < 3000; ++round) {
    input += "The RED one\n\nnothing known\r\ngreen!\n";
    expected += "warm\t1.000000\n\n\nleafy\t1.000000\n";
  }
  input += "sky";
  expected += "cold\\t\"wet\"\t1.000000\n";
  EXPECT_TRUE(Output({"predict", "--model_dir=m"}, input) == expected);
  EXPECT_TRUE(Output({"predict", "--model_dir=m", folder_.Write("in.txt", input)}) == expected);
  EXPECT_EQ(Output({"predict", "--model_dir=m/epoch_1", "-"}, "red\n"), "leafy\t1.000000\n");
  EXPECT_EQ(Output({"predict", "--model_dir=m"}), "");
}

TEST_F(PredictTest, ChoosesTagsByCountAndThreshold) {
  const auto answer = [&](const Arguments& flags) {
    Arguments arguments = {"predict", "--model_dir=m"};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    return Output(arguments, "green red\n");
  };
  EXPECT_EQ(answer({"--k=2"}), "warm\t0.707107\tleafy\t0.707107\n");
  EXPECT_EQ(answer({"--k=-1"}), "warm\t0.707107\tleafy\t0.707107\tcold\\t\"wet\"\t0.000000\n");
  EXPECT_EQ(answer({"--k=99", "--threshold=0.5"}), answer({"--k=2"}));
  EXPECT_EQ(answer({"--threshold=0.8"}), "\n");
  EXPECT_EQ(answer({"--threshold=0.8", "--json"}), "[]\n");
  EXPECT_EQ(answer({"--k=3", "--json"}),
            R"([{"tag":"warm","score":0.707107},{"tag":"leafy","score":0.707107},)"
            R"({"tag":"cold\t\"wet\"","score":0.000000}])"
            "\n");
}

TEST_F(PredictTest, AnswersWhileItsInputIsOpenAndStopsOnInterrupt) {
  const Path pipe = folder_ / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const Descriptor input(open(pipe.c_str(), O_RDWR | O_CLOEXEC));
  Process predict({"predict", "--model_dir=m", pipe}, {.folder = folder_.path()});
  ASSERT_EQ(write(input.get(), "red\ngre", 7), 7);
  predict.WaitForOutput("warm\t1.000000\n");
  ASSERT_EQ(write(input.get(), "en\n", 3), 3);
  predict.WaitForOutput("leafy\t1.000000\n");
  predict.Signal(SIGINT);
  EXPECT_THAT(predict.Wait().err, testing::HasSubstr("interrupted"));
}

TEST_F(PredictTest, RefusesWrongFlagsFilesAndModels) {
  ExpectRefusal({"predict", "--model_dir=m", "--k=0"}, "--k=0");
  ExpectRefusal({"predict", "--model_dir=m", "--threshold=50"}, "--threshold=50");
  ExpectRefusal({"predict", "--model_dir=m", "none.txt"}, "none.txt");
  ExpectRefusal({"predict", "--model_dir=test"}, "neither model.json nor current.json");
  ExpectRefusal({"predict", "--model_dir=ids"}, "knows ids but no words");
  std::filesystem::resize_file(folder_ / "m/epoch_2/weights.safetensors", 100);
  ExpectRefusal({"predict", "--model_dir=m"}, "m/epoch_2/weights.safetensors: 100 bytes");
}

TEST_F(ExportTest, WritesEachNameAsOneDistinctToken) {
  Colours colours;
  colours.names.words = {};
  for (const char* word : {"", "é\u3000\xff", "5%", "__label__warm"}) colours.names.words.Add(word);
  Save(colours.network, folder_ / "odd", &colours.names);
  Output({"export", "--model_dir=odd", "--format=vec", "--out=v"});
  EXPECT_EQ(folder_.Read("v"),
            "7 3\n% 1 0 0\né%E3%80%80%FF 0 1 0\n5%25 0 0 1\n%5F_label__warm 0 0 2\n"
            "__label__warm 1 0 0\n__label__leafy 0 1 0\n__label__cold%09\"wet\" 0 0 1\n");
  Output({"export", "--model_dir=ids", "--format=vec", "--out=v"});
  EXPECT_THAT(folder_.Read("v"), testing::HasSubstr("\n3 0 0 2\n__label__0 1 0 0\n"));
}

// tools/interop.sh checks what the graph computes.
TEST_F(ExportTest, WritesTheCurrentEpochAsOnnxIfItFits) {
  Output({"export", "--model_dir=m", "--format=onnx", "--out=m.onnx"});
  const InferenceModel model(folder_ / "m/epoch_2");
  const std::string bytes = folder_.Read("m.onnx");
  EXPECT_TRUE(ToOnnx(model, bytes.size()) == bytes);
  EXPECT_THROW(ToOnnx(model, bytes.size() - 1), InputError);
  EXPECT_THROW(ToOnnx(model, 1), InputError);
}

TEST_F(ExportTest, RefusesWrongFlagsAndWritesNothing) {
  ExpectRefusal({"export", "--out=x"}, "either --model_dir");
  ExpectRefusal({"export", "--model_dir=m", "--snapshot_dir=s", "--out=x"}, "either --model_dir");
  ExpectRefusal({"export", "--snapshot_dir=s", "--format=vec", "--out=x"}, "only for --model_dir");
  ExpectRefusal({"export", "--model_dir=m", "--format=pdf", "--out=x"}, "one of onnx, vec");
  ExpectRefusal({"export", "--model_dir=test", "--out=x"}, "neither model.json");
  ExpectRefusal({"export", "--model_dir=m", "--out=test"}, "name an ordinary file");
  ExpectRefusal({"export", "--model_dir=m"}, "--out");
  EXPECT_FALSE(std::filesystem::exists(folder_ / "x"));
}

}  // namespace
}  // namespace rowhouse
