#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "models/shape.h"
#include "ps/base/bytes.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"
#include "tests/worker/data/gzip.h"
#include "tests/worker/data/load_files.h"
#include "worker/data/numbers.h"
#include "worker/data/partition_files.h"

namespace rowhouse {
namespace {

using testing::HasSubstr;

// An image for each label, whose pixels differ with it and with their place.
std::string Records(const std::vector<int>& labels) {
  std::string bytes;
  for (const int label : labels) {
    for (int i = 0; i <= 3072; ++i) bytes += static_cast<char>(label + i % 251);
  }
  return bytes;
}

std::string RecordsOf(const RowCache& rows) {
  std::string bytes;
  rows.Scan([&](const Example& row) {
    bytes += static_cast<char>(row.tags[0]);
    bytes += AsBytes(row.pixels);
  });
  return bytes;
}

TEST(Cifar, ReadsEveryBatchOncePackedOrNot) {
  // Longer than one read, so that an image is cut between two.
  const std::string many = Records(std::vector(400, 2));
  const Files files = {{"data_batch_1.bin", Records({3, 0})},
                       {"data_batch_1.bin.gz", "a broken download"},
                       {"data_batch_2.bin.gz", Gzipped(many)},
                       {"test_batch.bin", Records({9})},
                       {"batches.meta.txt", "airplane\n"}};
  const Dataset dataset = LoadFiles(files);
  EXPECT_EQ(dataset.input, kCifarShape);
  EXPECT_EQ(dataset.tags, 10);
  EXPECT_TRUE(RecordsOf(dataset.train) == Records({3, 0}) + many);
  EXPECT_EQ(RecordsOf(*dataset.test), Records({9}));

  EXPECT_EQ(LoadFiles(files, {.data_dir = "data_batch_1.bin"}).train.rows(), 2);
  const Dataset test = LoadFiles(files, {.test_only = true});
  EXPECT_EQ(test.train.rows(), 0);
  EXPECT_EQ(test.test->rows(), 1);
}

TEST(Cifar, NamesWhatIsWrongWithAFile) {
  const auto refusal = [](const std::string& bytes) {
    return ErrorOf([&] {
      LoadFiles({{"data_batch_1.bin", Records({0, 1})}, {"data_batch_2.bin", bytes}});
    });
  };
  const std::string two = Records({1, 2});
  EXPECT_THAT(refusal(two.substr(0, 6145)),
              HasSubstr("data_batch_2.bin: cut short in image 2, after 3072 of its 3073 bytes"));
  EXPECT_THAT(refusal(two.substr(0, 1)), HasSubstr("cut short in image 1"));
  EXPECT_THAT(refusal(""), HasSubstr("cut short before its first image"));
  EXPECT_THAT(refusal(Gzipped(two).substr(0, 100)), HasSubstr("cut short"));
  EXPECT_THAT(refusal(Records({9, 10})), HasSubstr("image 2 has the label 10"));
  EXPECT_THAT(refusal(Records({255})), HasSubstr("image 1 has the label 255"));
  EXPECT_THAT(refusal("PK\3\4" + two), HasSubstr("not a CIFAR file"));
}

TEST(Cifar, NamesWhatIsWrongWithAFolder) {
  const auto refusal = [](const std::string& name, const NumberOptions& options = {}) {
    return ErrorOf([&] { LoadFiles({{name, Records({0, 1})}}, options); });
  };
  EXPECT_THAT(refusal("data_batch_1"), HasSubstr("the binary version of CIFAR-10"));
  EXPECT_THAT(refusal("test_batch.bin"), HasSubstr("only test files"));
  EXPECT_THAT(refusal("data_batch_1.bin", {.tag_column = "1"}), HasSubstr("CIFAR files have no"));
}

TEST(Cifar, IsWrittenBackForEachClientEvenOneWithoutRows) {
  const Dataset all =
      LoadFiles({{"data_batch_1.bin", Records({4, 1})}, {"test_batch.bin", Records({7})}});
  std::vector<RowCache> parts(2);
  all.train.Scan([&](const Example& row) { parts[0].Add(row); });
  const TempFolder folder;
  WritePartition(all, parts, "", folder / "out", SystemDisk());
  EXPECT_EQ(folder.Read("out/client_0/data_batch_1.bin"), Records({4, 1}));
  EXPECT_EQ(folder.Read("out/test/test_batch.bin"), Records({7}));
  const Dataset empty = LoadNumbers({.data_dir = folder / "out/client_1", .is_part = true});
  EXPECT_EQ(empty.train.rows(), 0);
  EXPECT_EQ(empty.input, kCifarShape);
}

TEST(Cifar, KeepsItsShapeInTheSettingsOfASnapshot) {
  const DataShape shape{.tags = 10, .input = kCifarShape};
  EXPECT_EQ(DataShape::FromSettings(shape.ToSettings()).input, kCifarShape);
}

}  // namespace

}  // namespace rowhouse
