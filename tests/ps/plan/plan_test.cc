#include "ps/plan/plan.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "ps/base/random.h"

namespace rowhouse {
namespace {

std::vector<RowRange> Blocks(uint64_t rows, uint32_t width, uint32_t shards) {
  const TableSpec spec{
      .name = std::to_string(rows), .kind = TableKind::kDense, .rows = rows, .width = width};
  std::vector<RowRange> blocks;
  for (uint32_t index = 0; index < shards; ++index) {
    if (const RowRange block = BlockOf(spec, {index, shards}); block.count > 0) {
      blocks.push_back(block);
    }
  }
  std::sort(blocks.begin(), blocks.end(), [](auto a, auto b) { return a.first < b.first; });
  return blocks;
}

TEST(Plan, CutsOnlyWhatIsWorthCutting) {
  EXPECT_EQ(Blocks(1000, 50, 3).size(), 3);
  EXPECT_EQ(Blocks(1000, 50, 9).size(), 6);
  EXPECT_EQ(Blocks(10, 1000, 3).size(), 1);
  EXPECT_EQ(Blocks(2, 100000, 3).size(), 2);
}

TEST(Plan, BlocksCoverEveryRowOnce) {
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const uint64_t rows = 1 + random.Below(uint64_t{1} << random.Below(41));
    uint64_t next = 0;
    for (const RowRange block : Blocks(rows, 1 + random.Below(5000), 1 + random.Below(40))) {
      ASSERT_EQ(block.first, next);
      next += block.count;
    }
    ASSERT_EQ(next, rows);
  }
}

TEST(Plan, SpreadsSequentialAndStridedKeysWithinFivePercent) {
  for (const uint64_t stride : {1ULL, 2ULL, 720ULL, 4096ULL, 1ULL << 40}) {
    for (const uint32_t shards : {2, 3, 7}) {
      std::vector<int> held(shards);
      for (uint64_t i = 0; i < 100000; ++i) ++held[ShardOfKey(i * stride, shards)];
      const auto [least, most] = std::minmax_element(held.begin(), held.end());
      EXPECT_LT(*most, *least * 1.05) << stride << " on " << shards;
    }
  }
}

}  // namespace
}  // namespace rowhouse
