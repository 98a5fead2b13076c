// Searches for the best rows, against plain computations.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "ps/base/error.h"
#include "ps/base/random.h"
#include "tests/ps/client/any_client.h"

namespace rowhouse {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::IsEmpty;

using Searches = AnyClient;
INSTANTIATE_TEST_SUITE_P(, Searches, EmbeddedAndOnThreeServers());

TEST_P(Searches, TheBestRowsAreThoseOfAPlainComputation) {
  Random random(2);
  for (const auto [width, rows, queries, k] :
       {std::array<uint32_t, 4>{3, 30'000, 5, 40}, {33, 500, 230, 3}, {1, 4, 2, 9}}) {
    const TableHandle table =
        client().CreateTable({.name = std::to_string(width),
                              .width = width,
                              .precision = static_cast<Precision>(width % 3)});
    const Keys keys = SpreadKeys(rows);
    const Values values = SmallIntegers(size_t{rows} * width, random);
    const Values vectors = SmallIntegers(size_t{queries} * width, random);
    client().Put(table, keys, values).Wait();
    std::vector<std::vector<ScoredKey>> expected(queries);
    Keys exclude;
    Offsets exclude_offsets;
    for (size_t q = 0; q < queries; ++q) {
      std::vector<ScoredKey>& best = expected[q];
      for (size_t r = 0; r < rows; ++r)
        best.push_back({keys[r], std::inner_product(&values[r * width], &values[r * width] + width,
                                                    &vectors[q * width], 0.0F)});
      std::ranges::sort(best, [](auto a, auto b) {
        return std::pair(-a.score, a.key) < std::pair(-b.score, b.key);
      });
      // Each query has already seen its second best.
      exclude_offsets.push_back(exclude.size());
      exclude.push_back(best[1].key);
      best.erase(best.begin() + 1);
      best.resize(std::min<size_t>(best.size(), k));
    }
    EXPECT_EQ(client().TopK(table, {vectors, k, Metric::kDot, exclude, exclude_offsets}), expected)
        << width;
  }
}

TEST_P(Searches, TheCosineIgnoresLengths) {
  const TableHandle table = client().CreateTable({.name = "t", .width = 2});
  const Values query = {30, 0};
  EXPECT_THAT(client().TopK(table, {query}), ElementsAre(IsEmpty()));
  client().Put(table, Keys{1, 2, 3, 4, 5}, Values{300, 400, 1e-3, 0, 0, 0, -2, 0, 1, 0}).Wait();
  const auto scored = [](Key key, float score) {
    return testing::FieldsAre(key, FloatNear(score, 1e-6));
  };
  EXPECT_THAT(
      client().TopK(table, {.vectors = query, .metric = Metric::kCosine, .exclude = Keys{5}})[0],
      ElementsAre(scored(2, 1), scored(1, 0.6), scored(3, 0), scored(4, -1)));
  EXPECT_THROW(client().TopK(table, {Values{1, 2, 3}}), InputError);
  EXPECT_THROW(client().TopK(table, {Values{1, NAN}}), InputError);
  EXPECT_THROW(client().TopK(table, {query, 0}), InputError);
  EXPECT_THROW(client().TopK(table, {.vectors = query, .exclude_offsets = Offsets{0, 0}}),
               InputError);
}

}  // namespace
}  // namespace rowhouse
