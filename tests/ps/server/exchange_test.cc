// What sessions and shards do together, on a made-up network.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <numeric>

#include "ps/table/checks.h"
#include "tests/support/errors.h"
#include "tests/support/network.h"

namespace rowhouse {
namespace {

using namespace std::chrono_literals;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr Faults kStorm{.drop = 0.15F, .repeat = 0.15F, .delay = 0.3F};

const TableSpec kSparse{.name = "sparse", .width = 2, .optimizer = {.rate = 1}};
const TableSpec kDense{.name = "dense",
                       .kind = TableKind::kDense,
                       .rows = 300,
                       .width = 100,
                       .optimizer = {.rate = 1}};

Session& Join(Network& network, uint64_t client) {
  Session& session = network.Connect({.client = client});
  network.Await(session.Declare(std::vector{kSparse, kDense}));
  return session;
}

std::vector<float> PullNow(Network& network, Session& session, const TableSpec& table,
                           const std::vector<Key>& keys = {}) {
  std::vector<float> values(RowsOf(table, keys) * table.width);
  network.Await(session.Submit({.pulls = {{&table, keys, values}}}));
  return values;
}

Rendezvous Among(uint32_t size, uint32_t member, std::optional<float> weight = std::nullopt) {
  return {.group = "all", .size = size, .member = member, .weight = weight};
}

TEST(Exchange, AppliesEveryPushOnceWhateverTheNetworkDoes) {
  const std::vector<Key> keys = {1, 2, 3, 4, 5, 6};
  const std::vector<float> ones(12, 1);
  for (uint64_t seed = 0; seed < 100; ++seed) {
    Network network({.shard = {.count = 1 + static_cast<uint32_t>(seed % 3)}}, seed, kStorm);
    const std::vector<Session*> sessions = {&Join(network, 1), &Join(network, 2)};
    std::vector<std::shared_ptr<const Call>> calls(100);
    for (int i = 0; i < 100; ++i) {
      calls[i] = sessions[i % 2]->Submit({.pushes = {{&kSparse, keys, ones, Action::kAdd}}});
    }
    for (const auto& call : calls) network.Await(call);
    EXPECT_THAT(PullNow(network, *sessions[0], kSparse, keys), Each(100)) << "seed " << seed;
  }
}

TEST(Exchange, APullWhoseReplyIsLostSeesNoLaterPush) {
  const std::vector<Key> keys = {1};
  const std::vector<float> ones(2, 1);
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Network network({}, seed, kStorm);
    Session& session = Join(network, 1);
    std::vector<std::vector<float>> pulled(50, ones);
    std::vector<std::shared_ptr<const Call>> calls;
    for (std::vector<float>& row : pulled) {
      calls.push_back(session.Submit({.pulls = {{&kSparse, keys, row}}}));
      calls.push_back(session.Submit({.pushes = {{&kSparse, keys, ones, Action::kAdd}}}));
    }
    for (const auto& call : calls) network.Await(call);
    for (size_t i = 0; i < pulled.size(); ++i) ASSERT_EQ(pulled[i][0], i) << "seed " << seed;
  }
}

TEST(Exchange, CarriesTablesOfManyChunks) {
  const TableSpec wide{.name = "wide", .kind = TableKind::kDense, .rows = 5, .width = 300'000};
  std::vector<float> values(1'500'000);
  std::iota(values.begin(), values.end(), 0.0F);
  std::vector<Key> keys(values.size() / kSparse.width / 3);
  std::iota(keys.begin(), keys.end(), 0);
  const std::vector<float> rows(values.begin(), values.begin() + 500'000);

  Network network({.shard = {.count = 2}}, 1, kStorm);
  Session& session = Join(network, 1);
  session.Declare({&wide, 1});
  session.Submit(
      {.pushes = {{&wide, {}, values, Action::kAdd}, {&kSparse, keys, rows, Action::kAdd}},
       .rendezvous = Among(1, 0, 1)});
  EXPECT_TRUE(PullNow(network, session, wide) == values);
  EXPECT_TRUE(PullNow(network, session, kSparse, keys) == rows);
}

TEST(SyncStep, IsTheMeanOverThoseWithABatchInAnyOrder) {
  const std::vector<Key> keys = {7, 8, 9};
  const std::vector<float> twos(30000, 2);
  const std::vector<float> fours(30000, 4);
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Network network({.shard = {.count = 1 + static_cast<uint32_t>(seed % 5)}}, seed, kStorm);
    Session& idle = Join(network, 3);
    Join(network, 1)
        .Submit({.pushes = {{&kDense, {}, twos}, {&kSparse, {&keys[0], 2}, {twos.data(), 4}}},
                 .rendezvous = Among(3, 0, 1)});
    Join(network, 2)
        .Submit({.pushes = {{&kDense, {}, fours}, {&kSparse, {&keys[1], 2}, {fours.data(), 4}}},
                 .rendezvous = Among(3, 1, 1)});
    std::vector<float> rows(6);
    network.Await(idle.Submit({.rendezvous = Among(3, 2, 0), .pulls = {{&kSparse, keys, rows}}}));
    EXPECT_THAT(rows, ElementsAre(-1, -1, -3, -3, -2, -2));
    EXPECT_TRUE(PullNow(network, idle, kDense) == std::vector<float>(30000, -3));
  }
}

TEST(Rendezvous, WaitsForASlowMemberWithoutResendingAndSharesNotes) {
  Network network({});
  Session& quick = Join(network, 1);
  Session& slow = Join(network, 2);
  const auto seated = quick.Submit({.rendezvous = Among(2, 0)});
  network.Await(slow.Submit({.rendezvous = Among(2, 1)}));

  const std::vector<float> gradient(30000, 1);
  Exchange step{.pushes = {{&kDense, {}, gradient}}, .rendezvous = Among(2, 0, 1)};
  step.rendezvous->payload = "first";
  step.rendezvous->listens = true;
  const auto call = quick.Submit(step);
  const uint64_t sent = network.bytes_sent();
  network.RunFor(2min);
  EXPECT_LT(network.bytes_sent() - sent, gradient.size() * sizeof(float));
  network.RunFor(1h);
  EXPECT_FALSE(call->done());
  EXPECT_THAT(PullNow(network, slow, kDense), Each(0));

  slow.Submit({.rendezvous = Among(2, 1, 0)});
  EXPECT_THAT(network.Await(call).payloads(), ElementsAre("first", ""));
}

TEST(Rendezvous, GivesUpOnAMemberThatNeverComesAndNamesIt) {
  Network network({});
  Session& session = Join(network, 1);
  EXPECT_THAT(
      ErrorOf<TimeoutError>([&] { network.Await(session.Submit({.rendezvous = Among(2, 0)})); }),
      HasSubstr("member 1 did not come"));
  EXPECT_THROW(PullNow(network, session, kSparse, {1}), TimeoutError);
}

TEST(Rendezvous, ThatIsRefusedLeavesNoGroupBehind) {
  Network network({});
  Session& session = Join(network, 1);
  EXPECT_THROW(network.Await(session.Submit({.rendezvous = Among(2, 7)})), InputError);
  EXPECT_NO_THROW(network.Await(session.Submit({.rendezvous = Among(1, 0)})));
}

TEST(Push, ThatAssignsIsNoStepAndOneThatFindsNoRoomIs) {
  const TableSpec table{.name = "t",
                        .optimizer = {.rate = 4, .schedule = {.warmup_steps = 4}},
                        .retention = {.memory_budget = 100'000}};
  std::vector<Key> keys(10'000);
  std::iota(keys.begin(), keys.end(), 0);
  const std::vector<float> ones(keys.size(), 1);
  Network network({});
  Session& session = Join(network, 1);
  session.Declare({&table, 1});
  session.Submit({.pushes = {{&table, {keys.data(), 1}, {ones.data(), 1}, Action::kAssign}}});
  EXPECT_THROW(network.Await(session.Submit({.pushes = {{&table, keys, ones}}})), Error);
  session.Submit({.pushes = {{&table, {keys.data(), 1}, {ones.data(), 1}}}});
  EXPECT_THAT(PullNow(network, session, table, {0}), ElementsAre(1 - 2));
}

TEST(Push, OfFarMoreThanTheBudgetEvictsAsItGoes) {
  const TableSpec table{
      .name = "t", .width = 64, .retention = {.memory_budget = 1 << 20, .evict_when_full = true}};
  std::vector<Key> keys(30'000);
  std::iota(keys.begin(), keys.end(), 0);
  const std::vector<float> ones(keys.size() * table.width, 1);
  Network network({.memory_limit = 2 << 20});
  Session& session = Join(network, 1);
  session.Declare({&table, 1});
  EXPECT_NO_THROW(network.Await(session.Submit({.pushes = {{&table, keys, ones}}})));
}

TEST(Push, WithANanIsRefusedWhole) {
  Network network({.shard = {.count = 3}});
  Session& session = Join(network, 1);
  std::vector<float> gradient(30000, 1);
  gradient.back() = std::nanf("");
  EXPECT_THROW(session.Submit({.pushes = {{&kDense, {}, gradient}}}), NotFiniteError);
  EXPECT_THAT(PullNow(network, session, kDense), Each(0));
}

TEST(Session, NeverMistakesARestartedServerForAnEmptyTable) {
  Network network({.shard = {.count = 2}});
  Session& session = Join(network, 1);
  network.RestartShard(1);
  EXPECT_THAT(ErrorOf<Error>([&] { PullNow(network, session, kDense); }),
              HasSubstr("server shard:2: the server was restarted"));
}

TEST(Job, AcceptsATrainerThatRestartsBeforeItBegins) {
  Network network({.trainers = 2});
  Session& first_try = network.Connect({.client = 0, .trainers = 2});
  first_try.Submit({.rendezvous = Among(2, 0)});
  network.RunFor(1s);
  network.Kill(first_try);

  Session& second_try = network.Connect({.client = 0, .trainers = 2});
  Session& other = network.Connect({.client = 1, .trainers = 2});
  network.RunFor(1s);
  const auto waiting = other.Submit({.rendezvous = Among(2, 1)});
  network.RunFor(1s);
  EXPECT_FALSE(waiting->done());
  network.Await(second_try.Submit({.rendezvous = Among(2, 0)}));
  second_try.Leave(std::nullopt);
  other.Leave(std::nullopt);
  network.RunUntil([&] { return network.shard(0).finished(); });
  EXPECT_FALSE(network.shard(0).failure());
}

// The twin with the older ticket may be the first to say hello, or the second.
TEST(Job, EndsForTwinsInWhateverOrderTheyJoin) {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    const uint32_t shards = 1 + seed % 2;
    Network network({.shard = {.count = shards}, .trainers = 2}, seed, {.delay = 0.3F});
    const std::array twins = {&network.Connect({.trainers = 2}), &network.Connect({.trainers = 2})};
    for (Session* twin : twins) twin->Submit({.rendezvous = Among(2, 0)});
    network.RunUntil([&] { return twins[0]->ended() || twins[1]->ended(); });
    const size_t refused = twins[0]->ended() ? 0 : 1;
    twins[refused]->Leave("two trainers share the id 0");
    network.RunFor(2 * network.longest_delay());
    EXPECT_THAT(ErrorOf<Error>([&] { twins[1 - refused]->Submit({}); }),
                HasSubstr("two trainers share the id 0"));
  }
}

TEST(Job, UnderWayTurnsAStrangerAwayAndGoesOn) {
  Network network({.trainers = 1});
  Session& trainer = network.Connect({.trainers = 1});
  network.Await(trainer.Submit({.rendezvous = Among(1, 0)}));
  Session& twin = network.Connect({.trainers = 1});
  EXPECT_THAT(ErrorOf([&] { network.Await(twin.Submit({.rendezvous = Among(1, 0)})); }),
              HasSubstr("two trainers share the id 0"));
  twin.Leave("refused");
  network.Await(trainer.Submit({.rendezvous = Among(1, 0)}));
  EXPECT_FALSE(network.shard(0).finished());
}

}  // namespace
}  // namespace rowhouse
