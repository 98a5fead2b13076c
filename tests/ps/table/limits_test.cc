// Tables at the ends of their range: huge values, and memory.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cfloat>
#include <numeric>
#include <thread>

#include "ps/base/random.h"
#include "ps/table/checks.h"
#include "ps/table/row_pool.h"
#include "ps/table/table_set.h"
#include "ps/table/update.h"
#include "ps/table/vector_math.h"
#include "tests/support/errors.h"
#include "tests/support/instruction_sets.h"

namespace rowhouse {
namespace {

using enum OptimizerKind;
using ::testing::Each;
using ::testing::FloatNear;
using ::testing::HasSubstr;
using Values = std::vector<float>;

constexpr uint32_t kWidth = 19;

using KernelOverflow = InstructionSetTest;

INSTANTIATE_TEST_SUITE_P(, KernelOverflow, InstructionSets(), InstructionSetName);

TEST_P(KernelOverflow, LeavesEveryWeightAndStateFinite) {
  Random random(1);
  const auto any = [&](std::initializer_list<float> values) {
    return values.begin()[random.Below(values.size())];
  };
  for (int trial = 0; trial < 360; ++trial) {
    const TableSpec spec{.width = kWidth,
                         .optimizer = {.kind = static_cast<OptimizerKind>(trial % 6),
                                       .rate = any({0, 0.1F, 1e38F}),
                                       .epsilon = any({1e-30F, 1e-6F}),
                                       .momentum = any({0, 0.999F}),
                                       .beta2 = any({0, 0.999F}),
                                       .clip = any({0, 0, 1e30F}),
                                       .weight_decay = any({0, 1e30F})}};
    Values row(kWidth + StateFloats(spec));
    for (uint64_t step = 0; step < 8; ++step) {
      Values pushed(kWidth);
      for (float& value : pushed) value = any({0, 0, 1, 1e19F, FLT_MAX, -FLT_MAX});
      const RowTarget target_row{row.data(), 0, 0};
      UpdateRows(Update(spec, step % 3 == 2 ? Action::kAdd : Action::kOptimize, step),
                 {&target_row, 1}, pushed.data());
      ASSERT_TRUE(AllFinite(row)) << "trial " << trial;
    }
  }
}

TEST(Overflow, IsMendedByAssigningWhichKeepsASoundState) {
  for (const TableKind kind : {TableKind::kSparse, TableKind::kDense}) {
    for (const OptimizerKind optimizer : {kMomentum, kAdagrad, kRowwiseAdagrad, kAdam}) {
      const auto after = [&](float first_gradient) {
        TableSet tables(UINT64_MAX);
        Table& table = tables.Declare({"t", kind, 1, kWidth, {}, {optimizer}}, {0, 1});
        const Key key = 0;
        const Selection row =
            kind == TableKind::kDense ? Selection{{}, {0, 1}} : Selection{{&key, 1}};
        table.Apply(row, Values(kWidth, first_gradient).data(), Action::kOptimize);
        table.Apply(row, Values(kWidth, 0).data(), Action::kAssign);
        table.Apply(row, Values(kWidth, 1).data(), Action::kOptimize);
        Values values(kWidth);
        table.Read(row, values.data());
        return values;
      };
      EXPECT_THAT(after(3e38F), Each(FloatNear(-0.01F, 1e-6F)));
      EXPECT_THAT(after(-5), Each(testing::Gt(-0.009F)));
    }
  }
}

TEST(Overflow, OfASquareIsRefusedUnlessTheGradientIsClipped) {
  const auto error = [](const Optimizer& optimizer, Action action) {
    return ErrorOf<NotFiniteError>(
        [&] { CheckPushed({.name = "t", .optimizer = optimizer}, action, Values(70, -2e19F)); });
  };
  EXPECT_THAT(error({kAdam}, Action::kOptimize), HasSubstr("no finite square"));
  EXPECT_EQ(error({kAdam}, Action::kAssign), "no error");
  EXPECT_EQ(error({.kind = kAdam, .clip = 1}, Action::kOptimize), "no error");
  EXPECT_EQ(error({kMomentum}, Action::kOptimize), "no error");
}

TEST(RowPool, GivesEveryRowZerosOfItsOwnThatNeverMove) {
  for (const size_t floats : {size_t{1}, size_t{77}, size_t{1} << 20}) {
    RowPool<float> pool(floats);
    std::vector<float*> rows(std::min<size_t>(100'000, (70 << 20) / floats));
    for (float*& row : rows) {
      row = pool[pool.Add()];
      ASSERT_EQ(row[0] + row[floats - 1], 0);
      row[0] = row[floats - 1] = 1;
    }
    for (RowId row = 0; row < rows.size(); ++row) ASSERT_EQ(pool[row], rows[row]);
  }
}

TEST(TableSet, KnowsItsBytesWithoutAskingEveryTable) {
  TableSet tables(UINT64_MAX);
  uint64_t sum = tables.Declare({"dense", TableKind::kDense, 9, 9}, {0, 9}).bytes();
  for (uint32_t admit_after = 1; admit_after < 4; ++admit_after) {
    Table& table = tables.Declare(
        {.name = std::to_string(admit_after), .retention = {.admit_after = admit_after}}, {});
    std::vector<Key> keys(size_t{1000} * admit_after);
    std::iota(keys.begin(), keys.end(), 0);
    for (int i = 0; i < 2; ++i) table.Apply({keys}, Values(keys.size()).data(), Action::kOptimize);
    sum += table.bytes();
    EXPECT_EQ(tables.bytes(), sum);
  }
  tables.Clear();
  EXPECT_EQ(tables.bytes(), 0);
}

TEST(View, IsSafeForSeveralThreadsInEveryPrecision) {
  for (const auto precision : {Precision::kFloat32, Precision::kFloat16, Precision::kBfloat16}) {
    TableSet tables(UINT64_MAX);
    const Table& table = tables.Declare(
        {.name = "t", .width = 2, .initializer = {.mean = 3}, .precision = precision}, {});
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        ViewScratch scratch;
        for (size_t size = 1; size < 3000; size += 3) {
          const std::vector<Key> keys(size, size);
          ASSERT_EQ(table.View({keys}, scratch).rows.back()[1], 3);
        }
      });
    }
  }
}

}  // namespace
}  // namespace rowhouse
