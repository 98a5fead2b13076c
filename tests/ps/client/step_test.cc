// Pooled steps, against plain computations.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <thread>

#include "ps/base/random.h"
#include "tests/ps/client/any_client.h"
#include "tests/support/errors.h"

namespace rowhouse {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;

struct RandomBags {
  explicit RandomBags(Random& random)
      : keys(random.Below(60)), pooling(static_cast<Pooling>(random.Below(2))) {
    std::ranges::generate(keys, [&] { return Mix(random.Below(20)); });
    if (random.Below(2) == 0) weights = SmallIntegers(keys.size(), random);
    offsets.resize(random.Below(4) == 0 ? 0 : 1 + random.Below(20));
    for (size_t i = 1; i < offsets.size(); ++i) offsets[i] = random.Below(keys.size() + 1);
    std::ranges::sort(offsets);
  }

  Bags view() const { return {keys, offsets, weights, pooling}; }
  size_t size() const { return offsets.empty() ? keys.size() : offsets.size(); }

  // Calls visit(bag, key, factor) for each key.
  template <typename Visitor>
  void ForEach(const Visitor& visit) const {
    const auto start = [&](size_t bag) {
      return bag == size() ? keys.size() : offsets.empty() ? bag : offsets[bag];
    };
    for (size_t bag = 0; bag < size(); ++bag) {
      const auto divisor =
          static_cast<float>(pooling == Pooling::kMean ? start(bag + 1) - start(bag) : 1);
      for (size_t i = start(bag); i < start(bag + 1); ++i)
        visit(bag, keys[i], (weights.empty() ? 1 : weights[i]) / divisor);
    }
  }

  Keys keys;
  Offsets offsets;
  Values weights;
  Pooling pooling;
};

using Steps = AnyClient;
INSTANTIATE_TEST_SUITE_P(, Steps, EmbeddedAndOnThreeServers());

TEST_P(Steps, PoolingAndItsGradientEqualPlainLoops) {
  Random random(1);
  for (const uint32_t width : {1, 7, 16, 32, 67}) {
    const TableHandle table = client().CreateTable(
        {.name = std::to_string(width), .width = width, .optimizer = {.rate = 1}});
    std::map<std::pair<Key, size_t>, float> weights;
    RandomBags last(random);
    for (int step = 0; step < 40; ++step) {
      const RandomBags other(random);
      const RandomBags next(random);
      const Values first = SmallIntegers(last.size() * width, random);
      const Values second = SmallIntegers(other.size() * width, random);
      Values pooled(next.size() * width, NAN);
      // Now and then a batch is pushed alone, as it was pulled.
      Step call{.pushes = {{table, last.view(), first}}, .pulls = {{table, next.view(), pooled}}};
      if (step % 2 == 0) call.pushes.push_back({table, other.view(), second});
      client().PushPull(call).Wait();
      Values expected(pooled.size());
      for (size_t c = 0; c < width; ++c) {
        last.ForEach([&](size_t bag, Key key, float factor) {
          weights[{key, c}] -= factor * first[bag * width + c];
        });
        if (step % 2 == 0)
          other.ForEach([&](size_t bag, Key key, float factor) {
            weights[{key, c}] -= factor * second[bag * width + c];
          });
        next.ForEach([&](size_t bag, Key key, float factor) {
          expected[bag * width + c] += factor * weights[{key, c}];
        });
      }
      ASSERT_THAT(pooled, Pointwise(FloatNear(0.01), expected)) << width << " " << step;
      last = next;
    }
  }
}

TEST_P(Steps, ARepeatedKeyIsUpdatedOnceWhilePushUpdatesItTwice) {
  const Optimizer adagrad{.kind = OptimizerKind::kAdagrad, .rate = 1};
  const TableHandle summed = client().CreateTable({.name = "summed", .optimizer = adagrad});
  const TableHandle twice = client().CreateTable({.name = "twice", .optimizer = adagrad});
  const TableHandle dense = client().CreateTable(
      {.name = "dense", .kind = TableKind::kDense, .rows = 2, .optimizer = {.rate = 1}});
  const Keys keys = {5, 5};
  const Values gradients = {3, 4};
  Values whole(2);
  client()
      .PushPull({.pushes = {{summed, {keys}, gradients},
                            {dense, {}, gradients},
                            {summed, {keys}, gradients},
                            {dense, {}, gradients}},
                 .pulls = {{dense, {}, whole}}})
      .Wait();
  client().Push(twice, keys, gradients).Wait();
  EXPECT_THAT(Pulled(client(), summed, {5}), Each(FloatNear(-1, 1e-5)));
  EXPECT_THAT(Pulled(client(), twice, {5}), Each(FloatNear(-1.8, 1e-5)));
  EXPECT_THAT(whole, ElementsAre(-6, -8));
  EXPECT_EQ(client().Stats(summed).step, 1);
}

TEST_P(Steps, WrongBagsChangeNothing) {
  const TableHandle table = client().CreateTable({.name = "t"});
  const Keys keys = {1, 2, 3};
  const Values three = {1, 1, 1};
  Values out(3);
  const auto error_of = [&](const Bags& bags) {
    return ErrorOf([&] {
      client().PushPull({.pushes = {{table, {keys}, three}}, .pulls = {{table, bags, out}}}).Wait();
    });
  };
  EXPECT_THAT(error_of({keys, Offsets{0, 2, 1}}), HasSubstr("offset 2 is 1"));
  EXPECT_THAT(error_of({keys, Offsets{1, 2, 3}}), HasSubstr("offset 0 is 1"));
  EXPECT_THAT(error_of({keys, Offsets{0, 2, 4}}), HasSubstr("offset 2 is 4"));
  EXPECT_THAT(error_of({keys, Offsets{0, UINT64_MAX, 2}}), HasSubstr("offset 1 is -1"));
  EXPECT_THAT(error_of({keys, Offsets{0, 1}}), HasSubstr("2 rows"));
  EXPECT_THAT(error_of({keys, {}, Values{1, 1}}), HasSubstr("weight"));
  EXPECT_THAT(error_of({keys, {}, Values{1, 1, NAN}}), HasSubstr("weight"));
  EXPECT_THROW(client().PushPull({.pushes = {{table, {keys}, Values{1, NAN, 1}}}}).Wait(), Error);
  EXPECT_EQ(client().Stats(table).step, 0);
}

TEST(SharedStep, IsAppliedOnceAsTheMean) {
  const Servers servers(2);
  const auto member = [&](uint32_t number) {
    Client client = servers.Connect();
    const TableHandle table = client.CreateTable({.name = "t", .optimizer = {.rate = 1}});
    const Keys all = {0, 1, 9};
    const Keys own = {number, 9, 9};
    const Values gradients = {4, 1, static_cast<float>(1 + 2 * number)};
    Values pulled(3);
    client
        .PushPull({{{table, {own}, gradients}},
                   {{table, {all}, pulled}},
                   Step::Group{"ranks", 2, number}})
        .Wait();
    EXPECT_THAT(pulled, ElementsAre(-2, -2, -3));
    EXPECT_EQ(client.Stats(table).step, 1);
  };
  const std::jthread other(member, 1);
  member(0);
}

TEST(SharedStep, AFullTableLeavesTheOthersTheirStep) {
  const Servers servers(1);
  Client client = servers.Connect();
  const Keys keys = SpreadKeys(20'000);
  const Values ones(keys.size(), 1);
  Step step{.group = Step::Group{"ranks"}};
  for (const char* name : {"a", "b", "c"})
    step.pushes.push_back(
        {client.CreateTable({.name = name, .retention = {.memory_budget = 100'000}}),
         {keys},
         ones});
  EXPECT_THAT(ErrorOf<Error>([&] { client.PushPull(step).Wait(); }), HasSubstr("full"));
  for (const Step::Push& push : step.pushes) EXPECT_EQ(client.Stats(push.table).step, 1);
}

}  // namespace
}  // namespace rowhouse
