// What a tagger's answers say, and that its features work with all the others.
#include "tests/cluster/tagging.h"

#include <fmt/ranges.h>

#include <cmath>
#include <sstream>

namespace rowhouse {
namespace {

using ::testing::HasSubstr;
using ::testing::MatchesRegex;

TEST_F(Tagging, RecognisesMisspeltWordsButNotNonsense) {
  folder_.Write("train.txt", Tickets(40, 1));
  Do(train_);
  for (const auto& [typed, tag] :
       {std::pair("invoices", "invoice"), {"invoise", "invoice"}, {"pasword", "password"}})
    EXPECT_EQ(Predict(typed)[0]["tag"], tag);
  EXPECT_TRUE(Predict("xylophonic").empty());
  const std::string array =
      nlohmann::json{{{"text", "invoise"}}, {{"text", ""}}, {{"text", "parcels"}}}.dump(2);
  EXPECT_THAT(Do({"predict", "--model_dir=m", "--input_format=jsonl"}, array),
              MatchesRegex("invoice\t[.0-9]+\n\nparcel\t[.0-9]+\n"));
}

TEST_F(Tagging, TellsSignsApart) {
  folder_.Write("train.txt",
                "__label__cpp in C++\n__label__cs in C#\n__label__c in C\n__label__happy "
                ":)\n__label__sad :(\n");
  Do(train_);
  EXPECT_THAT(Do({"predict", "--model_dir=m"}, "in C#\nin C++\nin C\n:(\n:)\n"),
              MatchesRegex("cs\t.*\ncpp\t.*\nc\t.*\nsad\t.*\nhappy\t.*"));
}

TEST_F(Tagging, ProbabilitiesOfOneTagARowSumToOneAndMatchTheNoise) {
  folder_.Write("train.txt", Tickets(6000, 1, 0.3F));
  for (const Flags& flags : {Flags{}, Flags{"--loss=multinomial"}, Flags{"--loss=softmax"}}) {
    Do(train_ + flags);
    double first = 0;
    for (int word = 0; word < 10; ++word) {
      const nlohmann::json all = Predict(fmt::format("w{} my parcel w{}!", word, word + 20),
                                         {"--probabilities", "--k=-1"});
      double sum = 0;
      for (const auto& answer : all) sum += answer["score"].get<double>();
      EXPECT_NEAR(sum, 1, 1e-4);
      first += all[0]["score"].get<double>() / 10;
    }
    EXPECT_NEAR(first, 0.75, 0.08);
  }
}

TEST_F(Tagging, SeveralTagsOrNoneAreDecidedEachByItself) {
  const auto rows = [](int count, uint64_t seed) {
    Random random(seed);
    std::string lines;
    for (int row = 0; row < count; ++row) {
      std::vector<std::string> tags;
      std::ranges::copy_if(kTopics, std::back_inserter(tags),
                           [&](auto) { return random.Below(5) == 0; });
      lines +=
          nlohmann::json{{"labels", tags},
                         {"text", fmt::format("w{} {}", random.Below(50), fmt::join(tags, " "))}}
              .dump() +
          "\n";
    }
    return lines;
  };
  folder_.Write("train.txt", rows(1500, 1));
  folder_.Write("test.txt", rows(300, 2));
  for (const Flags& command : {Flags{"train"}, Flags{"launch", "--trainers=2", "--readers=1"},
                               Flags{"train", "--loss=hardest"}}) {
    Do(command + train_);
    EXPECT_EQ(Predict("w1 parcel refund", {"--threshold=auto"}).size(), 2);
    EXPECT_TRUE(Predict("w1", {"--threshold=auto"}).empty());
    EXPECT_GT(Infer({"--threshold=auto"})["micro_f1"], 0.9);
  }
  EXPECT_THAT(Try(train_ + Flags{"--encoder=conv", "--pass_num=1"}).err,
              HasSubstr("no tag; left out"));
}

TEST_F(Tagging, F1CountsEveryTagThatReachesTheThreshold) {
  folder_.Write("train.txt", Tickets(100, 1, 0, 0, 2));
  Do(train_);
  folder_.Write("test.txt", R"({"text": "my invoice", "labels": ["invoice"]}
{"text": "my invoice", "labels": ["invoice", "parcel"]}
{"text": "my parcel", "labels": []})");
  const nlohmann::json scores = Infer({"--threshold=0.5", "--probabilities"});
  EXPECT_EQ(scores["rows"], 2);
  EXPECT_NEAR(scores["micro_f1"], 2.0 / 3, 1e-5);
  EXPECT_NEAR(scores["macro_f1"], 0.5, 1e-5);
  EXPECT_NEAR(Infer({"--threshold=-1"})["micro_precision"], 0.5, 1e-5);
}

TEST_F(Tagging, BalancedClassWeightsLetARareTagWinWhereItIsTypical) {
  std::string rows;
  for (int row = 0; row < 2000; ++row)
    rows += row % 50 == 0   ? "__label__rare odd\n"
            : row % 10 == 0 ? "__label__usual odd\n"
                            : "__label__usual plain\n";
  folder_.Write("train.txt", rows);
  for (const Flags& flags : {Flags{}, Flags{"--loss=softmax"}}) {
    Do(train_ + flags);
    EXPECT_EQ(Predict("odd")[0]["tag"], "usual");
    Do(train_ + flags + Flags{"--class_weights=balanced"});
    EXPECT_EQ(Predict("odd")[0]["tag"], "rare");
  }
}

TEST_F(Tagging, ExplainsAndEmbedsWithEitherEncoder) {
  folder_.Write("train.txt", Tickets(300, 1));
  for (const char* encoder : {"bag", "conv"}) {
    Do(train_ + Flags{"--encoder", encoder});
    const nlohmann::json best = Predict("w3 my refund w7!", {"--explain"})[0];
    EXPECT_EQ(best["words"][0]["word"], "refund");
    EXPECT_THAT(Do({"predict", "--model_dir=m", "--explain"}, "w3 my refund\n"),
                MatchesRegex("refund\t[.0-9]+\trefund.*\n"));

    Do({"export", "--model_dir=m", "--format=vec", "--out=m.vec"});
    const std::string vectors = folder_.Read("m.vec");
    std::istringstream tag(vectors.substr(vectors.find("__label__refund") + 16));
    double product = 0;
    double squares = 0;
    for (const double component : Predict("w3 my refund w7!", {"--embed"})) {
      double of_tag = 0;
      tag >> of_tag;
      product += component * of_tag;
      squares += of_tag * of_tag;
    }
    EXPECT_NEAR(product / std::sqrt(squares), best["score"], 1e-4);
  }
}

TEST_F(Tagging, AQuantisedModelIsSmallAndEveryCommandOpensIt) {
  folder_.Write("train.txt", Tickets(2000, 1, 0.1F));
  folder_.Write("test.txt", Tickets(300, 2));
  for (const Flags& flags : {Flags{"--encoder=conv"}, Flags{"--emb_dim=32"}, Flags{"--ngrams=2"}}) {
    Do(train_ + flags);
    Do({"export", "--model_dir=m", "--format=quantized", "--out=small"});
    EXPECT_LT(folder_.Read("small/weights.safetensors").size(), Saved("m").size() / 3);
    EXPECT_GT(Infer({"--model_dir=small"})["acc"], 0.99);
  }
  EXPECT_EQ(Predict("pasword", {"--model_dir=small"})[0]["tag"], "password");
  EXPECT_THAT(Do({"inspect", "small"}), HasSubstr("quantized: int8"));
  Do({"export", "--model_dir=small", "--out=small.onnx"});
  Do(train_ + Flags{"--init_from=small"});
  EXPECT_THAT(Try(train_ + Flags{"--model_dir=small"}).err, HasSubstr("itself a model"));
  ExpectRefusal({"export", "--model_dir=small", "--format=quantized", "--out=m"}, "it exists");
  std::string damaged = folder_.Read("small/weights.safetensors");
  damaged.back() ^= 1;
  folder_.Write("small/weights.safetensors", damaged);
  ExpectRefusal({"inspect", "small"}, "checksum");
}

TEST_F(Tagging, HasEqualBytesOnServersThroughReadersAndFromASnapshot) {
  folder_.Write("train.txt", Tickets(700, 1, 0.2F));
  const Flags job = {"--input=train.txt", "--subwords=2,4", "--ngrams=2",
                     "--class_weights=balanced"};
  Do(job + Flags{"--model_dir=local", "--snapshot_dir=snapshots"});
  Do(Flags{"launch", "--pservers=3", "--model_dir=servers"} + job);
  Do(Flags{"launch", "--pservers=2", "--readers=2", "--model_dir=readers"} + job);
  for (const char* other : {"servers", "readers"})
    EXPECT_EQ(Saved(other, "model.json"), Saved("local", "model.json")) << other;

  Do({"redeal", "--snapshot_dir=snapshots", "--pservers=2", "--out=redealt"});
  Do({"export", "--snapshot_dir=redealt", "--out=exported"});
  EXPECT_EQ(folder_.Read("exported/model.json"), Saved("local", "model.json"));
  EXPECT_THAT(Try(job + Flags{"--subwords=2,5", "--snapshot_dir=snapshots"}).err,
              HasSubstr("subwords is 2,5, not 2,4"));
}

TEST_F(Tagging, AFederatedSnapshotTakesTheNamesForItsSubwordsFromASavedModel) {
  folder_.Write("train.txt", Tickets(60, 1));
  Do(train_ + Flags{"--strategy=fedavg", "--rounds=2", "--snapshot_dir=s"});
  ExpectRefusal({"export", "--snapshot_dir=s", "--out=e"}, "--vocab_text_path");
  Do({"export", "--snapshot_dir=s", "--out=e", "--vocab_text_path=m/epoch_2/words.txt"});
  EXPECT_TRUE(folder_.Read("e/weights.safetensors") == Saved("m"));
}

TEST_F(Tagging, LearnsUnderEveryStrategyForText) {
  folder_.Write("train.txt", Tickets(600, 1));
  folder_.Write("test.txt", Tickets(100, 2));
  for (const Flags& flags :
       {Flags{"--strategy=async"}, Flags{"--strategy=ssp"}, Flags{"--strategy=geo"},
        Flags{"--strategy=local_sgd"}, Flags{"--strategy=fedavg", "--rounds=3"},
        Flags{"--strategy=fedavg", "--rounds=3", "--secure_aggregation", "--subwords=2,5"}}) {
    Do(Flags{"simulate", "--pservers=2", "--trainers=3", "--subwords=2,5"} + train_ + flags);
    EXPECT_GT(Infer()["acc"], 0.97) << flags[0];
  }
}

TEST_F(Tagging, RefusesWhatCannotWorkByName) {
  folder_.Write("train.txt", Tickets(50, 1));
  ExpectRefusal(train_ + Flags{"--subwords=5,2"}, "--subwords=\"5,2\": give the shortest");
  ExpectRefusal(train_ + Flags{"--subwords=2,5", "--encoder=conv"}, "--encoder=bag");
  ExpectRefusal({"simulate", "--input=train.txt", "--trainers=2", "--data_split=own",
                 "--class_weights=balanced"},
                "--class_weights");
  ExpectRefusal({"--dp_sigma=1", "--class_weights=balanced"}, "not private");
  Do(train_);
  ExpectRefusal({"predict", "--model_dir=m", "--embed", "--k=2"}, "--embed prints none");
  EXPECT_THAT(Try({"predict", "--model_dir=m", "--probabilities"}).err,
              HasSubstr("not calibrated"));
}

TEST_F(Tagging, NotesATestFileAmongTheInputAndAColumnWithTheNamesOfTags) {
  const std::string rows =
      "text,label,label_text\nit is one,0,left\nit is two,1,right\nit is three,0,left\n";
  folder_.Write("data/train.csv", rows);
  folder_.Write("data/test.csv", rows);
  const std::string notes = Try({"--input=data"}).err;
  EXPECT_THAT(notes,
              HasSubstr("training on all of test.csv, train.csv; if test.csv is for testing"));
  EXPECT_THAT(notes, HasSubstr("\"label_text\" seems to have their names"));
}

TEST_F(Tagging, InferScoresOnlyTheLatestRunOfAFolder) {
  folder_.Write("train.txt", Tickets(50, 1));
  const Flags infer = {"infer", "--model_dir=m", "--test_input=train.txt"};
  Do(train_ + Flags{"--pass_num=40"});
  Do(train_);
  EXPECT_THAT(Do(infer), MatchesRegex("epoch:20\tacc:[.0-9]+\n"));
  Do(train_ + Flags{"--pass_num=2"});
  EXPECT_THAT(Do(infer), MatchesRegex("epoch:1\tacc:[.0-9]+\nepoch:2\tacc:[.0-9]+\n"));
}

}  // namespace
}  // namespace rowhouse
