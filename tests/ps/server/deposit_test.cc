// What a shard lets a scheduler's guests do, and pushes of scattered elements.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "tests/support/errors.h"
#include "tests/support/network.h"

namespace rowhouse {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;

// Large enough to lie on both shards.
const TableSpec kTable{"weights", TableKind::kDense, 200, 100, {}, {.rate = 1}};
constexpr size_t kValues = 20'000;

class Hosted : public ::testing::Test {
 protected:
  Hosted() {
    network_.Await(host_.Declare({&kTable, 1}));
    network_.Await(host_.Settle({.invitation = 7}));
  }

  Session& Guest(uint32_t trainer, uint64_t invitation = 7) {
    return network_.Connect({.client = GuestId(trainer), .trainers = 3, .invitation = invitation});
  }

  void Send(Session& session, float value, Deposit deposit = Deposit::kPlain) {
    const std::vector<float> values(kValues, value);
    network_.Await(session.Submit({.pushes = {{&kTable, {}, values}}, .deposit = deposit}));
  }

  std::vector<float> Weights() {
    std::vector<float> values(kValues);
    network_.Await(host_.Submit({.pulls = {{&kTable, {}, values}}}));
    return values;
  }

  Network network_{{.shard = {0, 2}, .trainers = 3}};
  Session& host_ = network_.Connect({.trainers = 3, .hosts = true});
};

TEST_F(Hosted, AppliesOnlyTheSurvivorsDepositsWhichOutlastTheirSessions) {
  for (const uint32_t trainer : {0, 1, 2}) {
    Session& guest = Guest(trainer);
    Send(guest, static_cast<float>(4 * trainer));
    guest.Leave(std::nullopt);
  }
  EXPECT_THAT(Weights(), Each(0));
  network_.Await(host_.Settle({{GuestId(0), GuestId(2)}, {3, 1}, 0, 8}));
  EXPECT_THAT(Weights(), Each(-2));
  EXPECT_THAT(ErrorOf<Error>([&] { Send(Guest(1), 1); }), HasSubstr("the round is over"));
}

TEST_F(Hosted, AGuestCanNeitherPushNorSettle) {
  Session& guest = Guest(0);
  EXPECT_THAT(ErrorOf([&] { Send(guest, 1, Deposit::kNone); }), HasSubstr("only the scheduler"));
  Send(guest, 1);
  EXPECT_THAT(ErrorOf([&] {
                network_.Await(guest.Settle({{GuestId(0)}, {1}}));
              }),
              HasSubstr("only the scheduler"));
  EXPECT_THAT(Weights(), Each(0));
}

TEST_F(Hosted, MaskedWordsAreNeverTakenForFloats) {
  Send(Guest(0), NAN, Deposit::kMasked);
  for (const uint32_t trainer : {0, 1}) {
    EXPECT_THAT(ErrorOf([&] {
                  network_.Await(host_.Settle({{GuestId(trainer)}, {1}}));
                }),
                HasSubstr("no deposit"));
  }
  EXPECT_THAT(Weights(), Each(0));
}

TEST_F(Hosted, ScatteredValuesReachTheirPlacesOnEachShardOrAreRefused) {
  const std::vector<float> values = {1, 2, 3};
  const auto push = [&](const std::vector<uint32_t>& places, std::optional<float> weight) {
    network_.Await(host_.Submit({.pushes = {{&kTable, {}, values, Action::kAdd, places}},
                                 .meeting = Meeting{.group = "all", .weight = weight}}));
  };
  EXPECT_THAT(ErrorOf([&] { push({5, 4, 6}, 1); }), HasSubstr("must ascend"));
  EXPECT_THAT(ErrorOf([&] { push({4, 5, kValues}, 1); }), HasSubstr("must ascend"));
  EXPECT_THAT(ErrorOf([&] { push({4, 5, kValues - 1}, std::nullopt); }), HasSubstr("combines"));
  push({101, 9'999, kValues - 1}, 1);
  std::vector<float> expected(kValues);
  expected[101] = 1;
  expected[9'999] = 2;
  expected.back() = 3;
  EXPECT_EQ(Weights(), expected);
}

}  // namespace
}  // namespace rowhouse
