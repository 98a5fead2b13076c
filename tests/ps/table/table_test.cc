#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <map>

#include "ps/base/random.h"
#include "ps/table/checks.h"
#include "ps/table/dense_table.h"
#include "ps/table/sparse_table.h"
#include "ps/table/spec_text.h"
#include "ps/table/table_set.h"
#include "tests/support/errors.h"

namespace rowhouse {
namespace {

using ::testing::HasSubstr;

Workers alone;

std::vector<float> Read(const Table& table, const Selection& rows) {
  std::vector<float> values(rows.size() * table.spec().width);
  table.Read(rows, values.data());
  return values;
}

TEST(SparseTable, AgreesWithAMapUnderRandomPushes) {
  Random random(1);
  SparseTable table({.name = "t", .width = 1}, alone);
  std::map<Key, float> model;
  for (int push = 0; push < 40; ++push) {
    std::vector<Key> keys = {0, UINT64_MAX};
    for (int i = 0; i < 2500; ++i) keys.push_back(random.Below(40000) << (push % 2 * 40));
    std::vector<float> values;
    for (const Key key : keys) model[key] += values.emplace_back(random.Below(9));
    table.Apply({keys}, values.data(), Action::kAdd);
  }
  ASSERT_EQ(table.rows(), model.size());
  for (const auto& [key, value] : model) ASSERT_EQ(Read(table, {{&key, 1}})[0], value) << key;
}

TEST(SparseTable, ReadsAnAbsentRowAsItsFirstValueAndMakesNone) {
  SparseTable table({.name = "t", .width = 3, .initializer = {.mean = 5, .spread = 1, .seed = 7}},
                    alone);
  const std::vector<Key> keys = {11, 12};
  const std::vector<float> first = Read(table, {keys});
  for (const float value : first) EXPECT_NEAR(value, 5, 1);
  EXPECT_NE(first[0], first[3]);
  EXPECT_EQ(table.rows(), 0);

  const std::vector<float> zeros(3);
  table.Apply({{&keys[1], 1}}, zeros.data(), Action::kOptimize);
  EXPECT_EQ(table.rows(), 1);
  EXPECT_EQ(Read(table, {keys}), first);
  ViewScratch scratch;
  const TableView view = table.View({keys}, scratch);
  EXPECT_EQ(view.rows[0][2], first[2]);
  EXPECT_EQ(view.rows[1][2], first[5]);
}

TEST(DenseTable, ABlockHoldsWhatTheWholeHoldsThere) {
  const TableSpec spec{.name = "t",
                       .kind = TableKind::kDense,
                       .rows = 9,
                       .width = 7,
                       .initializer = {.spread = 1},
                       .optimizer = {.kind = OptimizerKind::kAdagrad}};
  Random random(2);
  std::vector<float> gradient(63);
  for (float& value : gradient) value = random.Around(1);
  DenseTable whole(spec, {0, 9}, alone);
  DenseTable block(spec, {2, 5}, alone);
  for (int step = 0; step < 3; ++step) {
    whole.Apply({.range = {0, 9}}, gradient.data(), Action::kOptimize);
    block.Apply({.range = {2, 1}}, &gradient[14], Action::kOptimize);
    block.Apply({.range = {3, 4}}, &gradient[21], Action::kOptimize);
  }
  EXPECT_EQ(Read(block, {.range = {2, 5}}), Read(whole, {.range = {2, 5}}));
}

TEST(CheckFinite, FindsANanOrInfinityAnywhere) {
  for (const float bad : {std::nanf(""), -std::numeric_limits<float>::infinity()}) {
    for (size_t place = 0; place < 77; ++place) {
      std::vector<float> values(77, std::numeric_limits<float>::max());
      EXPECT_NO_THROW(CheckFinite({.name = "t"}, values));
      values[place] = bad;
      EXPECT_THROW(CheckFinite({.name = "t"}, values), NotFiniteError);
    }
  }
}

TEST(TableSet, TakesAnEqualDeclarationAndNamesTheFieldOfAnother) {
  TableSet tables(UINT64_MAX);
  TableSpec spec{.name = "words", .rows = 10, .width = 4, .optimizer = {.rate = 0.1F}};
  EXPECT_EQ(&tables.Declare(spec, {}), &tables.Declare(ToTableSpec(ToSettings(spec)), {}));
  spec.rows = 11;
  EXPECT_THAT(ErrorOf([&] { tables.Declare(spec, {}); }), HasSubstr("rows is 11, not 10"));
  spec.width = 0;
  EXPECT_THAT(ErrorOf([&] { tables.Declare(spec, {}); }), HasSubstr("width is 0"));
}

TEST(TableSet, RefusesWhatWouldPassItsMemoryLimit) {
  TableSet tables(1 << 20);
  const TableSpec huge{.name = "huge", .kind = TableKind::kDense, .rows = 1 << 30, .width = 1024};
  EXPECT_THAT(ErrorOf<Error>([&] { tables.Declare(huge, {0, huge.rows}); }), HasSubstr("the 1 MB"));
  const Table& sparse = tables.Declare({.name = "sparse", .width = 1024}, {});
  const std::vector<Key> keys(257);
  EXPECT_THAT(ErrorOf<Error>([&] { tables.CheckRoom(sparse, {keys}); }),
              HasSubstr("257 more rows"));
}

}  // namespace
}  // namespace rowhouse
