#include "worker/data/dataset.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <set>
#include <string>

#include "tests/support/errors.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/worker/data/filling_disk.h"
#include "tests/worker/data/gzip.h"
#include "worker/data/prepare.h"

namespace rowhouse {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// Shows rows as "tag+tag:word word|".
ExampleVisitor ShowIn(std::string& shown) {
  return [&shown](const Example& row) {
    shown += fmt::format("{}:", fmt::join(row.tags, "+"));
    for (const uint32_t word : row.words) shown += fmt::format("{} ", word);
    shown += "|";
  };
}

std::string Show(const RowCache& rows) {
  std::string shown;
  rows.Scan(ShowIn(shown));
  return shown;
}

IdOptions IdsIn(const Path& folder, bool with_test = false) {
  return {.train_dir = folder / "train_data",
          .test_dir = with_test ? folder / "test_data" : Path(),
          .vocab_text_path = folder / "vocab_text.txt",
          .vocab_tag_path = folder / "vocab_tag.txt"};
}

class IdFiles : public testing::Test {
 protected:
  IdFiles() {
    folder_.Write("vocab_text.txt", "\uFEFF10 \r\n\r\n");
    folder_.Write("vocab_tag.txt", "3");
  }

  std::string Refusal() const {
    return ErrorOf([&] { LoadIdDataset(IdsIn(folder_.path())); });
  }

  TempFolder folder_;
};

TEST_F(IdFiles, AreReadInNameOrderHoweverTheyWereSaved) {
  folder_.Write("train_data/b", "\uFEFF2, 9\t8\r\n \r\n1,\r\n0 ,7");
  folder_.Write("train_data/a", "1,1 2 3 \n");
  folder_.Write("train_data/c", "\"1\";\"5 6 \";;\n;;\n2\t0\n");
  folder_.Write("train_data/empty", "");
  folder_.Write("train_data/.hidden", "junk");
  folder_.Write("test_data", "1,\n2,4 \n");
  const Dataset dataset = LoadIdDataset(IdsIn(folder_.path(), true));
  EXPECT_EQ(Show(dataset.train), "1:1 2 3 |2:9 8 |0:7 |1:5 6 |2:0 |");
  EXPECT_EQ(Show(*dataset.test), "1:|2:4 |");
  EXPECT_EQ(dataset.words, 10);
  EXPECT_EQ(dataset.tags, 3);
  EXPECT_EQ(dataset.rows_skipped, 1);
  EXPECT_FALSE(dataset.names);
}

TEST_F(IdFiles, MayHaveSeveralTagsAndBePackedAndNamedByAPattern) {
  folder_.Write("part-2.gz", Gzipped("2 0 2,7 \n"));
  folder_.Write("part-1/a", "1,8\n");
  folder_.Write("[part]", "0,1\n1,2\n");
  IdOptions options = IdsIn(folder_.path());
  options.train_dir = folder_ / "part-*";
  EXPECT_EQ(Show(LoadIdDataset(options).train), "1:8 |0+2:7 |");
  options.train_dir = folder_ / "[part]";
  EXPECT_EQ(Show(LoadIdDataset(options).train), "0:1 |1:2 |");
  options.train_dir = folder_ / "*.csv";
  EXPECT_THAT(ErrorOf([&] { LoadIdDataset(options); }), HasSubstr("*.csv: no file matches"));
}

TEST_F(IdFiles, AreRefusedByLineAndCause) {
  for (const auto& [line, cause] : {
           std::pair{"1 2 3", "expected a comma after the tag"},
           {"1", "expected a comma after the tag"},
           {"sport,1", "expected a tag id"},
           {"1,2 -3", "expected a word id"},
           {"1,2.5", "expected a word id"},
           {"1,2,3", "expected a word id"},
           {"3,1", "tag id 3 is outside"},
           {"1 3,1", "tag id 3 is outside"},
           {"1,10", "word id 10 is outside"},
           {"1,4294967297", "word id 4294967297 is outside"},
       }) {
    folder_.Write("train_data/a", fmt::format("0,1\n\n{}\n", line));
    EXPECT_THAT(Refusal(), HasSubstr(fmt::format("train_data/a:3: {}", cause)));
  }
}

TEST_F(IdFiles, AreRefusedWhenThereIsNothingToLearn) {
  EXPECT_THAT(Refusal(), HasSubstr("train_data: No such file"));
  folder_.Write("train_data/.hidden", "0,1\n1,1\n");
  EXPECT_THAT(Refusal(), HasSubstr("train_data: the folder has no files"));
  folder_.Write("train_data/a", "\n1,\n");
  EXPECT_THAT(Refusal(), HasSubstr("train_data: empty"));
  folder_.Write("train_data/a", "1,2\n1,3\n");
  EXPECT_THAT(Refusal(), HasSubstr("train_data: one tag only"));
  for (const char* size : {"", "0", "1", "-3", "three", "3 4", "3\n4", "4294967296"}) {
    folder_.Write("vocab_tag.txt", size);
    EXPECT_THAT(Refusal(), HasSubstr("vocab_tag.txt:")) << size;
  }
}

class LabelledText : public testing::Test {
 protected:
  LabelledText() {
    folder_.Write("raw/a.txt", "2,T,\"b a, B.\"\n1,T,a c\n");
    folder_.Write("raw/b.txt", "2,T,a\n,T,untagged\n1,T,...\n");
    folder_.Write("test.txt", "1,T,new c\n3,T,a\n");
  }

  TextOptions Options(TokenizerKind tokenizer) const {
    return {.input = folder_ / "raw",
            .test_input = folder_ / "test.txt",
            .format = {.tag_column = "1", .text_columns = {"3"}},
            .tokenizer = tokenizer};
  }

  void PrepareOut(Disk& disk = SystemDisk()) const {
    Prepare(Options(TokenizerKind::kUnicode), out_, disk);
  }

  std::set<std::string> FilesOut() const {
    std::set<std::string> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(out_)) {
      if (!entry.is_directory()) files.insert(entry.path().lexically_relative(out_));
    }
    return files;
  }

  TempFolder folder_;
  Path out_ = folder_ / "out";
};

TEST_F(LabelledText, IsPreparedAsTheBenchmarkWouldByTheCommand) {
  const ProcessResult result = RunProcess({"prepare", "--input=raw", "--test_input=test.txt",
                                           "--tokenizer=benchmark", "--out=new/out/"},
                                          {.folder = folder_.path()});
  ASSERT_EQ(result.status, 0) << result;
  EXPECT_THAT(result.out, HasSubstr("4 training rows (1 left out), 2 test rows, 6 words, 3 tags"));
  EXPECT_THAT(result.err, HasSubstr("raw/b.txt:2: no tag"));
  EXPECT_EQ(folder_.Read("new/out/word_names.txt"), "a\n\nc\nB\nb\nnew\n");
  EXPECT_EQ(folder_.Read("new/out/tag_names.txt"), "1\n2\n3\n");
  EXPECT_EQ(folder_.Read("new/out/train_data/a.csv"), "1,4 0 3 1 \n0,0 2 \n");
  EXPECT_EQ(folder_.Read("new/out/train_data/b.csv"), "1,0 \n0,1 1 \n");
  EXPECT_EQ(folder_.Read("new/out/test_data/test.csv"), "0,5 2 \n2,0 \n");
  EXPECT_EQ(folder_.Read("new/out/vocab_text.txt"), "6\n");
  EXPECT_EQ(folder_.Read("new/out/vocab_tag.txt"), "3\n");
}

TEST_F(LabelledText, IsRefusedByTheCommandInOneLineWithNothingWritten) {
  folder_.Write("raw/b.txt", "2,T,a\n1,T,b\n2\n");
  for (const auto& [flag, cause] : {std::pair{"--tokenizer=benchmark", "raw/b.txt:3: "},
                                    {"--tokenizer=words", "--tokenizer"},
                                    {"--input_format=xml", "--input_format"},
                                    {"--text_column=2,,3", "--text_column"},
                                    {"--test_input=missing", "missing: "}}) {
    const ProcessResult result =
        RunProcess({"prepare", "--input=raw", "--out=out", flag}, {.folder = folder_.path()});
    EXPECT_EQ(result.status, 2) << result;
    EXPECT_THAT(result.err, HasSubstr(cause));
    EXPECT_EQ(std::ranges::count(result.err, '\n'), 1) << result;
    EXPECT_FALSE(exists(out_));
  }
}

TEST_F(LabelledText, KeepsLookalikeTagsApartWithAWarning) {
  for (const std::string tag : {"Ab", "ab.", "ａｂ", "ab+"}) {
    folder_.Write("in.csv", fmt::format("label,text\nab,one\nab,two\nc,six\n{},ten\n", tag));
    const ProcessResult result =
        RunProcess({"prepare", "--input=in.csv", "--out=out"}, {.folder = folder_.path()});
    EXPECT_EQ(folder_.Read("out/vocab_tag.txt"), "3\n");
    const std::string warning = fmt::format(R"("ab" and "{}" count as two tags)", tag);
    EXPECT_EQ(result.err.find(warning) != std::string::npos, tag != "ab+") << result;
  }
}

TEST_F(LabelledText, IsPreparedInMemoryThatDoesNotGrowWithIt) {
  std::string text;
  for (int word = 0; word < 5000; ++word) text += "a ";
  const auto peak_bytes = [&](int rows) {
    std::ofstream file(folder_ / "large.csv");
    for (int row = 0; row < rows; ++row) file << row % 2 << "," << text << "\n";
    file.close();
    const ProcessResult result = RunProcess(
        {"prepare", "--input=large.csv", "--out=out"},
        // AddressSanitizer would hold on to what is freed.
        {.folder = folder_.path(), .environment = {{"ASAN_OPTIONS", "quarantine_size_mb=0"}}});
    EXPECT_EQ(result.status, 0) << result;
    return result.peak_bytes;
  };
  // 40 and 100 MB of ids.
  const size_t smaller = peak_bytes(2000);
  EXPECT_LT(peak_bytes(5000), smaller + (10 << 20));
}

TEST_F(LabelledText, LoadsTheSameDirectlyAsThroughIdFiles) {
  // As .csv files, these would clash or change their order.
  folder_.Write("raw/a.d.txt", "1,T,d\n");
  folder_.Write("raw/b.tsv", "2\tT\te\n");
  for (const TokenizerKind tokenizer : {TokenizerKind::kBenchmark, TokenizerKind::kUnicode}) {
    Prepare(Options(tokenizer), out_, SystemDisk());
    const Dataset prepared = LoadIdDataset(IdsIn(out_, true));
    const Dataset direct = LoadTextDataset(Options(tokenizer));
    EXPECT_EQ(Show(prepared.train), Show(direct.train));
    EXPECT_EQ(Show(*prepared.test), Show(*direct.test));
    EXPECT_TRUE(prepared.names == direct.names);
    EXPECT_EQ(prepared.words, direct.words);
    EXPECT_EQ(prepared.tags, direct.tags);
  }
}

TEST_F(LabelledText, KeepsTestRowsOutOfTheModelAndNumbersUnknownTagsAfterItsOwn) {
  const TextOptions options = Options(TokenizerKind::kUnicode);
  const Dataset dataset = LoadTextDataset(options);
  EXPECT_EQ(dataset.names->words.Serialize(), "a\nb\nc\n");
  EXPECT_EQ(dataset.names->tags.Serialize(), "2\n1\n");
  EXPECT_EQ(Show(dataset.train), "0:1 0 1 |1:0 2 |0:0 |");
  EXPECT_EQ(dataset.rows_skipped, 2);
  EXPECT_EQ(Show(*dataset.test), "1:2 |2:0 |");
  std::string scanned;
  ScanTextFiles(options.test_input, options.format, *dataset.names, ShowIn(scanned));
  EXPECT_EQ(scanned, "1:2 |2:0 |");
}

TEST_F(LabelledText, KeepsEveryTagOfEveryRowThroughIdFiles) {
  const TextOptions options{
      .input = folder_.Write("train.txt.gz",
                             Gzipped("__label__a __label__b __label__a one\n__label__b two\n")),
      .test_input = folder_.Write("test.jsonl", R"({"tags": ["y", "a", "x", "y"], "text": "two"}
                                                   {"tags": ["x"], "text": "new"}
                                                   {"tags": ["b", "a"], "text": ""})")};
  Prepare(options, out_, SystemDisk());
  EXPECT_EQ(folder_.Read("out/train_data/train.csv"), "0 1,0 \n0,1 \n");
  for (const Dataset& dataset : {LoadTextDataset(options), LoadIdDataset(IdsIn(out_, true))}) {
    EXPECT_EQ(dataset.tags, 2);
    EXPECT_EQ(Show(dataset.train), "0+1:0 |0:1 |");
    EXPECT_EQ(Show(*dataset.test), "1+2+3:1 |3:|0+1:|");
    EXPECT_EQ(dataset.unknown_tags.Serialize(), "y\nx\n");
  }
  for (const auto& [file, line] : {std::pair{"test_data/z", "4,0"}, {"train_data/z", "2,0"}}) {
    folder_.Write(out_ / file, line);
    EXPECT_THAT(ErrorOf([&] { LoadIdDataset(IdsIn(out_, true)); }),
                HasSubstr(fmt::format("{}:1: tag id", file)));
  }
}

TEST_F(LabelledText, IsReadByTheCommandWithAWordOnWhatLooksWrong) {
  const auto log_of = [&](std::string_view bytes, const std::string& flag = "--input_format=auto") {
    folder_.Write("in", bytes);
    const ProcessResult result =
        RunProcess({"prepare", "--input=in", "--out=out", flag}, {.folder = folder_.path()});
    EXPECT_EQ(result.status, 0) << result;
    return result.err;
  };
  EXPECT_THAT(log_of("__label__a,red shoes\n__label__b,blue hat\nno tag\n__label__c\n__label__\n"),
              AllOf(HasSubstr("in: fastText's format"),
                    ContainsRegex("in:1, 2: .*the separator looks wrong"),
                    HasSubstr("in:3, 5: no tag"), HasSubstr("in:4: no words")));
  EXPECT_THAT(log_of("a,one\nb,\"two\na,three\nb,four\na,five\nb,27\"\n"),
              HasSubstr("in:2: the lines in quotes look like rows"));
  EXPECT_THAT(log_of("__label__a one\n__label__b two\n__label__a 3\r__label__b 4\n\n\n"),
              HasSubstr("in:3: a return inside a line"));
  EXPECT_THAT(log_of("tag,text,aside\na,it is one,we say so\nb,it is two,they say no\n"),
              HasSubstr("column 3 (\"aside\") has prose too"));
  const std::string_view joined = "tags,text\na,one\nb,two\na|b,three\n";
  EXPECT_THAT(log_of(joined), HasSubstr("give --tag_separator='|'"));
  EXPECT_THAT(log_of(joined, "--tag_separator=|"), Not(HasSubstr("--tag_separator")));
  EXPECT_EQ(folder_.Read("out/tag_names.txt"), "a\nb\n");
}

TEST_F(LabelledText, HasWordsInScriptsWithoutSpacesAndAroundNulBytes) {
  const Dataset dataset = LoadTextDataset(
      {.input = folder_.Write(
           "in",
           std::string("__label__zh 今天\n__label__ja すしや\n__label__th ไทย\n__label__nul x") +
               '\0' + "feature:infant nan")});
  EXPECT_EQ(dataset.names->words.Serialize(),
            ":\nfeature\ninfant\nnan\nx\nทย\nไท\nしや\nすし\n今\n天\n");
}

TEST_F(LabelledText, IsRefusedWhenThereIsNothingToLearnOrScore) {
  const auto refusal = [&](std::string_view train, std::string_view test) {
    return ErrorOf([&] {
      LoadTextDataset(
          {.input = folder_.Write("train", train), .test_input = folder_.Write("test", test)});
    });
  };
  const std::string_view good = "label,text\na,one\nb,two\n";
  EXPECT_THAT(refusal("", good), HasSubstr("train: empty"));
  EXPECT_THAT(refusal(good, "label,text\n"), HasSubstr("test: empty"));
  EXPECT_THAT(refusal("label,text\n,one\n,two\n", good), HasSubstr("train: no labels"));
  EXPECT_THAT(refusal("label,text\na,\nb,\t\n", good), HasSubstr("train: no words"));
  EXPECT_THAT(refusal("label,text\na,one\na,two\n", good), HasSubstr("train: one tag only"));
}

TEST_F(LabelledText, HasItsNamesRefusedOnceTheyNoLongerFit) {
  const auto refusal_after = [&](const Path& file, std::string_view bytes) {
    std::filesystem::remove_all(out_);
    PrepareOut();
    folder_.Write("out" / file, bytes);
    return ErrorOf([&] { LoadIdDataset(IdsIn(out_)); });
  };
  EXPECT_THAT(refusal_after("vocab_text.txt", "7"), HasSubstr("vocab_text.txt: 7 ids, but"));
  EXPECT_THAT(refusal_after("vocab_tag.txt", "7"), HasSubstr("vocab_tag.txt: 7 ids, but"));
  EXPECT_THAT(refusal_after("tag_names.txt", "1\n2\n"), HasSubstr("wrong checksum"));
  EXPECT_THAT(refusal_after("prepared.json", "{\"format_"), HasSubstr("prepared.json: damaged"));
  EXPECT_THAT(refusal_after("prepared.json", "{\"format_version\": 2}"), HasSubstr("version 2"));
}

TEST_F(LabelledText, HasItsIdsRefusedBesideThoseOfAnotherVocabulary) {
  const auto prepare = [&](const Path& out, std::string_view rows) {
    const Path input = folder_.Write("in.csv", fmt::format("label,text\n{}", rows));
    Prepare({.input = input, .test_input = input}, folder_ / out, SystemDisk());
  };
  // All have two words and two tags.
  prepare("out", "a,one\nb,two\n");
  prepare("same", "b,two\na,one\n");
  prepare("words", "a,one\nb,six\n");
  prepare("tags", "a,one\nc,two\n");
  std::filesystem::create_symlink(folder_ / "words/test_data", folder_ / "link");
  IdOptions options = IdsIn(out_);
  const auto refusal = [&] { return ErrorOf([&] { LoadIdDataset(options); }); };
  for (const Path& vocab : {out_ / "vocab_text.txt", folder_.Write("copy.txt", "2")}) {
    options.vocab_text_path = vocab;
    for (const std::string other :
         {"words/test_data/", "[sw]*/test_data/*.csv", "tags/test_data/in.csv", "link"}) {
      options.test_dir = folder_ / other;
      EXPECT_THAT(refusal(), HasSubstr(other + ": prepared with another vocabulary"));
    }
    options.test_dir = folder_ / "same/test_data";
    EXPECT_EQ(Show(*LoadIdDataset(options).test), "1:1 |0:0 |");
  }
  options = IdsIn(out_);
  options.train_dir = folder_ / "words/train_data";
  EXPECT_THAT(refusal(), HasSubstr("words/train_data: prepared with another vocabulary"));
}

TEST_F(LabelledText, ReplacesItsOwnEarlierFilesAndNoOthers) {
  folder_.Write("out/notes.txt", "mine");
  folder_.Write("out/train_data/.keep", "");
  PrepareOut();
  Prepare({.input = folder_.Write("c.csv", "label,text\na,one\nb,two\n")}, out_, SystemDisk());
  EXPECT_THAT(FilesOut(),
              testing::ElementsAre("notes.txt", "prepared.json", "tag_names.txt",
                                   "train_data/.keep", "train_data/c.csv", "unknown_tag_names.txt",
                                   "vocab_tag.txt", "vocab_text.txt", "word_names.txt"));
  for (const char* file :
       {"out/train_data/mine", "out/test_data/test.csv", "out/vocab_tag.txt", "out"}) {
    std::filesystem::remove_all(out_);
    folder_.Write(file, "mine");
    EXPECT_THAT(ErrorOf([&] { PrepareOut(); }), HasSubstr(std::string(file) + ": in the way"));
    EXPECT_EQ(folder_.Read(file), "mine");
  }
}

TEST_F(LabelledText, LeavesNoUsableMixtureWhereverTheDiskFails) {
  FillingDisk soon_full(3);
  EXPECT_EQ(ErrorOf<Error>([&] { PrepareOut(soon_full); }), "full");
  EXPECT_FALSE(exists(out_));
  for (int operations = 0;; ++operations) {
    const Dataset old = Prepare(Options(TokenizerKind::kBenchmark), out_, SystemDisk());
    FillingDisk disk(operations);
    if (ErrorOf<Error>([&] { PrepareOut(disk); }) != "full") break;
    if (!exists(out_ / "vocab_text.txt")) continue;
    const Dataset left = LoadIdDataset(IdsIn(out_));
    EXPECT_EQ(Show(left.train), Show(old.train));
    EXPECT_TRUE(left.names == old.names);
  }
  EXPECT_EQ(LoadIdDataset(IdsIn(out_)).names->tokenizer, TokenizerKind::kUnicode);
}

}  // namespace
}  // namespace rowhouse
