#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>

#include "ps/base/bytes.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"
#include "tests/worker/data/gzip.h"
#include "tests/worker/data/load_files.h"
#include "worker/data/numbers.h"

namespace rowhouse {

namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string Refusal(const Files& files, const NumberOptions& options = {}) {
  return ErrorOf([&] { LoadFiles(files, options); });
}

// Rows of floats, as "1: 0.5 2; 0: 3 4; ".
std::string Shown(const RowCache& rows) {
  std::string text;
  rows.Scan([&](const Example& row) {
    text += fmt::format("{}:", row.tags[0]);
    for (const float number : row.numbers) text += fmt::format(" {}", number);
    text += "; ";
  });
  return text;
}

std::string Rows(const std::string& csv, const NumberOptions& options = {}) {
  return Shown(LoadFiles({{"train.csv", csv}}, options).train);
}

std::string Times(int count, const std::string& text) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

std::string Idx(const std::vector<uint32_t>& sizes, const std::string& values, char type = 8) {
  std::string bytes = {0, 0, type, static_cast<char>(sizes.size())};
  for (const uint32_t size : sizes) bytes += AsBytes(std::array{__builtin_bswap32(size)});
  return bytes + values;
}

constexpr const char* kImagesName = "train-images-idx3-ubyte";
constexpr const char* kLabelsName = "train-labels-idx1-ubyte";
std::string Images() { return Idx({2, 2, 3}, "abcdefghijkl"); }
std::string Labels() { return Idx({2}, "\3\1"); }

TEST(Idx, GivesEachImageItsLabelAndPixels) {
  const Dataset dataset = LoadFiles({{kImagesName, Images()}, {kLabelsName, Labels()}});
  EXPECT_EQ(dataset.input, (InputShape{InputShape::Value::kPixel, 1, 2, 3}));
  EXPECT_EQ(dataset.tags, 4);
  EXPECT_FALSE(dataset.test);
  std::vector<std::string> rows;
  dataset.train.Scan([&](const Example& row) {
    rows.push_back(fmt::format("{}{}", row.tags[0], AsBytes(row.pixels)));
  });
  EXPECT_THAT(rows, ElementsAre("3abcdef", "1ghijkl"));
}

TEST(Idx, FindsTheUsualNamesAndCountsAPackedCopyOnce) {
  const Files files = {{"emnist-digits-train-images.idx3-ubyte", Images()},
                       {"emnist-digits-train-images.idx3-ubyte.gz", "a broken download"},
                       {"emnist-digits-train-labels-idx1-ubyte.gz", Gzipped(Labels())},
                       {"emnist-digits-test-images-idx3-ubyte.gz", Gzipped(Images())},
                       {"emnist-digits-test-labels-idx1-ubyte", Idx({2}, "\7\1")},
                       {"emnist-digits-mapping.txt", "0 48"}};
  const Dataset dataset = LoadFiles(files);
  EXPECT_EQ(dataset.train.rows(), 2);
  EXPECT_EQ(dataset.test->rows(), 2);
  EXPECT_EQ(dataset.tags, 8);

  Files two_sets = files;
  two_sets["emnist-letters-train-labels-idx1-ubyte"] = Labels();
  EXPECT_THAT(Refusal(two_sets), HasSubstr("different data sets"));
  EXPECT_EQ(LoadFiles(two_sets, {.data_dir = "emnist-digits-*"}).tags, 8);
}

TEST(Idx, NamesWhatIsWrongWithAFile) {
  const auto refusal = [](const std::string& images, const std::string& labels = Labels()) {
    return Refusal({{kImagesName, images}, {kLabelsName, labels}});
  };
  EXPECT_THAT(refusal("<html>Not found"), HasSubstr("not an IDX file"));
  EXPECT_THAT(refusal(Idx({2, 2, 3}, "abcdefg")), HasSubstr("cut short after 1 of its 2"));
  EXPECT_THAT(refusal(Images() + "x"), HasSubstr("more bytes"));
  EXPECT_THAT(refusal(Images(), Labels() + "x"), HasSubstr("more bytes"));
  EXPECT_THAT(refusal(Images(), Idx({3}, "\1\2\3")), HasSubstr("3 labels, but"));
  EXPECT_THAT(refusal(Labels(), Images()), HasSubstr("are these the labels?"));
  EXPECT_THAT(refusal(Images(), Images()), HasSubstr("are these the images?"));
  EXPECT_THAT(refusal(Idx({2, 1, 1}, "abcdefgh", 0x0D)), HasSubstr("type 0x0d"));
  EXPECT_THAT(refusal(Idx({2, UINT32_MAX, UINT32_MAX}, "")), HasSubstr("is the file damaged?"));
  EXPECT_THAT(refusal(Idx({2, 0, 3}, "")), HasSubstr("is the file damaged?"));
  EXPECT_THAT(refusal(Idx({UINT32_MAX, 1, 1}, "a"), Idx({UINT32_MAX}, "a")),
              HasSubstr("cut short"));
  EXPECT_THAT(Refusal({{kImagesName, Images()}}), HasSubstr("its labels are missing"));
  EXPECT_THAT(Refusal({{kImagesName, Images()},
                       {kLabelsName, Labels()},
                       {"t10k-images-idx3-ubyte", Idx({2, 3, 2}, "abcdefghijkl")},
                       {"t10k-labels-idx1-ubyte", Labels()}}),
              HasSubstr("images of 3 x 2"));

  std::string packed = Gzipped(Images());
  for (const std::string& whole : {Images(), packed}) {
    for (size_t size = 0; size < whole.size(); ++size) {
      EXPECT_THAT(refusal(whole.substr(0, size)), HasSubstr("cut short")) << size;
    }
  }
  packed[packed.size() - 6] ^= 1;
  EXPECT_THAT(refusal(packed), HasSubstr("damaged"));
}

TEST(Idx, ReadsFashionMnist) {
  const Dataset dataset = LoadNumbers({.data_dir = FashionMnist()});
  EXPECT_EQ(dataset.train.rows(), 60'000);
  EXPECT_EQ(dataset.input->values(), 784);
  std::vector<int> rows_of(dataset.tags);
  dataset.test->Scan([&](const Example& row) { ++rows_of[row.tags[0]]; });
  EXPECT_EQ(rows_of, std::vector<int>(10, 1000));
}

TEST(NumberCsv, ReadsTheSameRowsHoweverTheyWereSaved) {
  std::string utf16 = "\xFF\xFE";
  for (const char c : std::string("a\tb\tLabel\r\n0,5\t-2\t1\r\n3\t4,25\t0\r\n")) utf16 += {c, 0};
  for (const std::string& csv : std::vector<std::string>{
           "1,0.5,-2\n0,3,4.25",
           "0.5,-2,1\n3,4.25,0\n",
           "5.0e-01 -2.0e+00 1.0e+00\n3.0e+00 4.25e+00 0.0e+00\n",
           "\uFEFFclick,a,b\r\n1,0.5,-2\r\n\r\n0,3,4.25\r\n",
           "sep=;\nSales 2024;;\n;;\na;Target;b\n0,5;1;\u22122\n+3;0;4,25\n;;\n",
           "\"a\", \"y\", \"b\",\n\"0,5\", 1, -2,\n3, 0, \"4,25\",\n",
           ",0,1,label\n7,0.5,-2,1.0\n8,3,4.25,0.0\n",
           ",0,1,2\n7,0.5,-2,1\n8,3,4.25,0\n",
           "id,first,second,kind\nu7,0.5,-2,1\nid,first,second,kind\nu8,3,4.25,0\n",
           "# class,x,y\n1,0.5,-2\n0,3,4.25\n",
           "x,y,kind\n0.5,-2,1\n3,4.25,0\n",
           Gzipped("1,0.5,-2\n0,3,4.25\n"),
           utf16,
       }) {
    EXPECT_EQ(Rows(csv), "1: 0.5 -2; 0: 3 4.25; ") << csv;
  }
}

TEST(NumberCsv, NamesTheLineOfABadValue) {
  for (const auto& [row, message] : Files{
           {"1,NaN,2", ":3: column 2 (\"a\") is \"NaN\""},
           {"1,1e39,2", "fits float32"},
           {"1,,2", ":3: column 2 (\"a\") is empty"},
           {"1,5%,2", "plain number"},
           {"1,2", ":3: 2 value(s), but the header has 3"},
           {"1,2,3,4", ":3: 4 value(s)"},
           {"-1,2,3", ":3: the label is \"-1\""},
           {"0.5,2,3", ":3: the label is \"0.5\""},
           {"20240131,2,3", "from 0 to 65535"},
           {"1,\"1,250\",3", "may part thousands or decimals"},
           {"1,\"1,25\",3.5", "one decimal mark"},
       }) {
    EXPECT_THAT(Refusal({{"a.csv", "label,a,b\n0,1,2\n" + row}}), HasSubstr(message));
  }
  EXPECT_THAT(Refusal({{"a.csv", "1,n/a,0.5\n0,1,2.5\n"}}), HasSubstr(":1: column 2 is \"n/a\""));
  EXPECT_THAT(Refusal({{"a.csv", "sport,A goal\nworld,A vote\n"}}), HasSubstr("--input"));
  EXPECT_THAT(Refusal({{"a.csv", "1\n0\n"}}), HasSubstr("1 column(s)"));
}

TEST(NumberCsv, TakesTheColumnThatIsGiven) {
  const std::string csv = "label,My Grade,b\n5,1,7\n6,0,8\n";
  EXPECT_EQ(Rows(csv, {.tag_column = "my_grade"}), "1: 5 7; 0: 6 8; ");
  EXPECT_EQ(Rows(csv, {.tag_column = "3"}), "7: 5 1; 8: 6 0; ");
  EXPECT_THAT(Refusal({{"a.csv", csv}}, {.tag_column = "4"}), HasSubstr("from 1 to 3"));
  EXPECT_THAT(Refusal({{"a.csv", csv}}, {.tag_column = "z"}), HasSubstr("no column is named"));
}

TEST(NumberCsv, ChoosesAnEndByAllTheRowsOfAllFiles) {
  // As in MNIST, sorted by label, whose last pixel is always 0.
  const Dataset sorted = LoadFiles({{"train.csv", Times(300, "0,9,0\n") + "1,8,0\n"},
                                    {"test.csv", "0,7,1\n"},
                                    {"test_2.csv", "0,6,0.5\n"},
                                    {"test_3.csv", Times(9, "0,6,0.5\n")}});
  EXPECT_THAT(Shown(*sorted.test), ::testing::StartsWith("0: 7 1; 0: 6 0.5; "));
  EXPECT_THAT(Rows(Times(2, "3,9,0\n2,8,0\n1,8,0\n")), HasSubstr("3: 9 0; "));
  EXPECT_THAT(Rows(Times(2, "45,9,0\n31,8,1\n")), HasSubstr("0: 45 9; "));
  EXPECT_EQ(
      Shown(LoadFiles({{"train.csv", "1,2,0\n0,3,1\n"}, {"test.csv", "a,b,y\n1,2,0\n"}}).train),
      "0: 1 2; 1: 0 3; ");
}

TEST(NumberCsv, AsksForTheColumnRatherThanGuess) {
  const auto refusal = [](const std::string& csv, const NumberOptions& options = {}) {
    return Refusal({{"a.csv", csv}}, options);
  };
  EXPECT_THAT(refusal(Times(9, "0,2,1\n1,3,0\n")), HasSubstr("--tag_column=1 or --tag_column=3"));
  EXPECT_THAT(refusal("0.5,1,2.5\n1.5,0,3\n"), HasSubstr("no labels"));
  EXPECT_THAT(refusal(Times(9, "0,2,1\n1,3,-1\n")), HasSubstr("--tag_column"));
  EXPECT_THAT(refusal(Times(200, "0.5,1\n") + "0.5,1.5\n"), HasSubstr(":201: the label is"));
  // The client may have only class 0, and a feature that is 0 or 1.
  EXPECT_THAT(refusal(Times(9, "0,2,0\n1,3,0\n"), {.is_part = true}), HasSubstr("may both be"));
}

TEST(NumberCsv, RefusesFilesWhoseColumnsDiffer) {
  const std::string train = "y,a,b\n0,1,2\n1,2,3\n";
  EXPECT_THAT(Refusal({{"train.csv", train}, {"test.csv", "a,b\n1,2\n"}}), HasSubstr("2 columns"));
  EXPECT_THAT(Refusal({{"train.csv", train}, {"test.csv", "y,b,a\n0,1,2\n"}}),
              HasSubstr("in one order"));
}

TEST(Numbers, TellsTrainingFromTestFilesByName) {
  Files files = {
      {"b.csv", "1,2.5\n"}, {"a.csv.gz", Gzipped("0,1.5\n")}, {"iris_test.csv", "4,3.5\n"}};
  const Dataset dataset = LoadFiles(files);
  EXPECT_EQ(Shown(dataset.train), "0: 1.5; 1: 2.5; ");
  EXPECT_EQ(Shown(*dataset.test), "4: 3.5; ");
  EXPECT_EQ(dataset.tags, 5);
  files["Train-1.CSV"] = "2,0.5\n3,0.5\n";
  EXPECT_EQ(Shown(LoadFiles(files).train), "2: 0.5; 3: 0.5; ");
  EXPECT_EQ(Shown(LoadFiles(files, {.data_dir = "b.csv", .is_part = true}).train), "1: 2.5; ");
  EXPECT_THAT(Refusal({{"test.csv", "1,2.5\n"}}), HasSubstr("only test files"));
  EXPECT_THAT(Refusal({{"notes.txt", "1,2.5\n"}}), HasSubstr("no files of numbers"));
}

TEST(Numbers, TestOnlyOpensNoTrainingFile) {
  const Dataset dataset =
      LoadFiles({{"train.csv", "\x1F\x8B broken"}, {"test.csv", "4,3.5\n"}}, {.test_only = true});
  EXPECT_EQ(dataset.train.rows(), 0);
  EXPECT_EQ(Shown(*dataset.test), "4: 3.5; ");
  EXPECT_FALSE(LoadFiles({{kImagesName, "broken"}}, {.test_only = true}).test);
}

TEST(Numbers, OnlyAPartMayHaveOneClassOrNoRows) {
  EXPECT_THAT(Refusal({{"a.csv", "y,a\n1,2\n"}}), HasSubstr("one class only, 1"));
  EXPECT_THAT(Refusal({{"a.csv", "y,a\n"}}), HasSubstr("no training rows"));
  EXPECT_EQ(Rows("y,a\n1,2\n", {.is_part = true}), "1: 2; ");
  EXPECT_EQ(LoadFiles({{"a.csv", "y,a,b\n"}}, {.is_part = true}).input->values(), 2);
  EXPECT_EQ(LoadFiles({{"a.csv", ""}}, {.is_part = true}).input->values(), 0);
  EXPECT_EQ(LoadFiles({}, {.is_part = true}).train.rows(), 0);
}

}  // namespace

}  // namespace rowhouse
