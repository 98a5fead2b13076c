// What a shard lets a scheduler's participants do, and pushes of scattered elements.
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

class StagedUpdates : public ::testing::Test {
 protected:
  StagedUpdates() {
    network_.Await(scheduler_.Declare({&kTable, 1}));
    network_.Await(scheduler_.CommitRound({.round_token = 7}));
  }

  Session& Participant(uint32_t trainer, uint64_t round_token = 7) {
    return network_.Connect(
        {.client = ParticipantId(trainer), .trainers = 3, .round_token = round_token});
  }

  void Send(Session& session, float value, Staging staging = Staging::kPlain) {
    const std::vector<float> values(kValues, value);
    network_.Await(session.Submit({.pushes = {{&kTable, {}, values}}, .staging = staging}));
  }

  std::vector<float> Weights() {
    std::vector<float> values(kValues);
    network_.Await(scheduler_.Submit({.pulls = {{&kTable, {}, values}}}));
    return values;
  }

  Network network_{{.shard = {0, 2}, .trainers = 3}};
  Session& scheduler_ = network_.Connect({.trainers = 3, .is_scheduler = true});
};

TEST_F(StagedUpdates, OutlastTheirSessionsAndOnlyTheSurvivorsAreApplied) {
  for (const uint32_t trainer : {0, 1, 2}) {
    Session& participant = Participant(trainer);
    Send(participant, static_cast<float>(4 * trainer));
    participant.Leave(std::nullopt);
  }
  EXPECT_THAT(Weights(), Each(0));
  network_.Await(scheduler_.CommitRound({{ParticipantId(0), ParticipantId(2)}, {3, 1}, 0, 8}));
  EXPECT_THAT(Weights(), Each(-2));
  EXPECT_THAT(ErrorOf<Error>([&] { Send(Participant(1), 1); }), HasSubstr("the round is over"));
}

TEST_F(StagedUpdates, AParticipantCanNeitherPushDirectlyNorCommit) {
  Session& participant = Participant(0);
  EXPECT_THAT(ErrorOf([&] { Send(participant, 1, Staging::kNone); }),
              HasSubstr("only the scheduler"));
  Send(participant, 1);
  EXPECT_THAT(ErrorOf([&] {
                network_.Await(participant.CommitRound({{ParticipantId(0)}, {1}}));
              }),
              HasSubstr("only the scheduler"));
  EXPECT_THAT(Weights(), Each(0));
}

TEST_F(StagedUpdates, MaskedWordsAreNeverTakenForFloats) {
  Send(Participant(0), NAN, Staging::kMasked);
  for (const uint32_t trainer : {0, 1}) {
    EXPECT_THAT(ErrorOf([&] {
                  network_.Await(scheduler_.CommitRound({{ParticipantId(trainer)}, {1}}));
                }),
                HasSubstr("no staged update"));
  }
  EXPECT_THAT(Weights(), Each(0));
}

TEST_F(StagedUpdates, ScatteredValuesReachTheirPlacesOnEachShardOrAreRefused) {
  const std::vector<float> values = {1, 2, 3};
  const auto push = [&](const std::vector<uint32_t>& places, std::optional<float> weight) {
    network_.Await(scheduler_.Submit({.pushes = {{&kTable, {}, values, Action::kAdd, places}},
                                      .rendezvous = Rendezvous{.group = "all", .weight = weight}}));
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
