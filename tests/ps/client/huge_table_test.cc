// It needs 5 GB of memory, so it is run by hand: tools/test.sh //tests/ps/client:huge_table_test
#include <gtest/gtest.h>

#include "ps/client/client.h"
#include "tests/tools/cli/serve_process.h"

namespace rowhouse {
namespace {

TEST(HugeTable, ADenseTableOverTwoGigabytesIsPushedAndPulledWhole) {
  constexpr size_t kRows = 560'000;
  constexpr size_t kWidth = 1000;
  static_assert(kRows * kWidth * sizeof(float) > size_t{1} << 31);
  // A prime below 2^24, so that the values are exact and no shift by a power of two is missed.
  const auto value = [](size_t place) { return static_cast<float>(place % 16'777'213); };
  const ServeProcess server;
  Client client(server.endpoint());
  const TableHandle table = client.CreateTable({.name = "huge",
                                                .kind = TableKind::kDense,
                                                .rows = kRows,
                                                .width = kWidth,
                                                .optimizer = {.rate = 1}});
  std::vector<float> values(kRows * kWidth);
  for (size_t i = 0; i < values.size(); ++i) values[i] = value(i);
  client.Push(table, values).Wait();
  client.Pull(table, values).Wait();
  size_t wrong = 0;
  for (size_t i = 0; i < values.size(); ++i) wrong += values[i] != -value(i);
  EXPECT_EQ(wrong, 0);
}

}  // namespace
}  // namespace rowhouse
