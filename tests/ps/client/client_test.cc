// The public client, against servers on real sockets.
#include "ps/client/client.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "ps/wire/endpoint.h"
#include "tests/ps/client/client_support.h"
#include "tests/support/errors.h"
#include "tests/support/server_thread.h"

namespace rowhouse {
namespace {

using namespace std::chrono_literals;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

class ClientTest : public testing::Test {
 protected:
  // A short timeout makes the servers' ticks short, and so their end quick.
  const ServerThreads servers_{{.shard = {.count = 3}, .timeout = 2s}};
  const std::string endpoints_ = JoinEndpoints(servers_.endpoints());
  Client client_{endpoints_};
};

TEST_F(ClientTest, APushOptimisesAddsOrAssignsAnyKey) {
  const TableHandle table = client_.CreateTable(
      {.name = "t", .width = 2, .initializer = {.mean = 10}, .optimizer = {.rate = 0.5F}});
  const Keys keys = {0, UINT64_MAX, 5};
  EXPECT_THAT(Pulled(client_, table, keys), Each(10));
  client_.Push(table, keys, Values{2, 4, 6, 8, 10, 12}).Wait();
  EXPECT_THAT(Pulled(client_, table, keys), ElementsAre(9, 8, 7, 6, 5, 4));
  client_.Push(table, Keys{5, 5}, Values{1, 2, 10, 20}, Action::kAdd).Wait();
  client_.Push(table, Keys{0}, Values{-1, -2}, Action::kAssign).Wait();
  EXPECT_THAT(Pulled(client_, table, {5, 0, 6, 5}), ElementsAre(16, 26, -1, -2, 10, 10, 16, 26));
  EXPECT_THAT(Pulled(client_, table, {}), testing::IsEmpty());
}

TEST_F(ClientTest, ADenseTableLargerThanAnyMessageGoesWhole) {
  const TableHandle table =
      client_.CreateTable({.name = "t", .kind = TableKind::kDense, .rows = 5003, .width = 1001});
  const Values sent = Counting(size_t{5003} * 1001);
  Values pulled(sent.size());
  client_.Push(table, sent, Action::kAdd).Wait();
  client_.Pull(table, pulled).Wait();
  EXPECT_TRUE(pulled == sent);
}

TEST_F(ClientTest, CallsTakeEffectInOrderWhicheverIsAwaitedFirst) {
  const TableHandle table = client_.CreateTable({.name = "t"});
  const Keys keys = SpreadKeys(10);
  const Values ones(10, 1);
  std::vector<Values> seen(200, Values(10));
  std::vector<Future> futures;
  for (Values& values : seen) {
    futures.push_back(client_.Pull(table, keys, values));
    futures.push_back(client_.Push(table, keys, ones, Action::kAdd));
  }
  for (; !futures.empty(); futures.pop_back()) futures.back().Wait();
  for (size_t i = 0; i < seen.size(); ++i) EXPECT_THAT(seen[i], Each(i));
}

TEST_F(ClientTest, AFutureThatIsDroppedOrReplacedWaits) {
  const TableHandle table = client_.CreateTable({.name = "t", .initializer = {.mean = 3}});
  const Keys keys = {1};
  Values dropped(1);
  static_cast<void>(client_.Pull(table, keys, dropped));
  EXPECT_THAT(dropped, Each(3));

  Values replaced(1);
  Future future = client_.Pull(table, keys, replaced);
  future = Future();
  EXPECT_THAT(replaced, Each(3));
}

TEST_F(ClientTest, TheErrorOfADroppedFutureIsThrownOnceByTheNextCall) {
  static_cast<void>(client_.Barrier("group", 2, 7));
  EXPECT_THAT(ErrorOf([&] { client_.CreateTable({.name = "t"}); }), HasSubstr("member 7 of 2"));
  EXPECT_NO_THROW(client_.CreateTable({.name = "t"}));
}

TEST_F(ClientTest, AFutureOutlivesItsClientAndItsTable) {
  const Keys keys = SpreadKeys(300'000);
  const Values sent = Counting(keys.size() * 8);
  const TableSpec spec{.name = "t", .width = 8};
  Future future;
  {
    Client brief(endpoints_);
    future = brief.Push(brief.CreateTable(spec), keys, sent, Action::kAssign);
  }
  future.Wait();
  EXPECT_TRUE(Pulled(client_, client_.CreateTable(spec), keys) == sent);
}

TEST_F(ClientTest, AScanVisitsEveryRowOnceInAnOrderThatNoServerCountChanges) {
  const Keys keys = SpreadKeys(20'000);
  const Values sent = Counting(keys.size() * 32);
  const auto fill_and_scan = [&](Client& client) {
    const TableHandle table = client.CreateTable({.name = "t", .width = 32});
    client.Scan(table, [](auto /*keys*/, auto /*values*/) { ADD_FAILURE() << "no row yet"; });
    client.Push(table, keys, sent, Action::kAssign).Wait();
    Keys visited;
    Values values;
    client.Scan(table, [&](std::span<const Key> some, std::span<const float> rows) {
      visited.insert(visited.end(), some.begin(), some.end());
      values.insert(values.end(), rows.begin(), rows.end());
    });
    EXPECT_TRUE(values == Pulled(client, table, visited));
    return visited;
  };
  const ServerThreads one_server({.timeout = 2s});
  Client other(JoinEndpoints(one_server.endpoints()));
  const Keys visited = fill_and_scan(client_);
  EXPECT_TRUE(visited == fill_and_scan(other));
  EXPECT_TRUE(std::multiset(visited.begin(), visited.end()) ==
              std::multiset(keys.begin(), keys.end()));
}

TEST_F(ClientTest, SixteenBitsOnTheWireRoundOneClientsValuesBothWays) {
  const TableSpec spec{.name = "t", .width = 3};
  const TableHandle exact = client_.CreateTable(spec);
  const Values sent = {1 + 0x1p-9F, 1 + 0x1p-13F, 0x1p20F};
  const std::map<Precision, Values> cases = {{Precision::kFloat16, {1 + 0x1p-9F, 1, 65504}},
                                             {Precision::kBfloat16, {1, 1, 0x1p20F}}};
  for (const auto& [precision, rounded] : cases) {
    Client narrow(endpoints_, {.wire_precision = precision});
    const TableHandle table = narrow.CreateTable(spec);
    narrow.Push(table, Keys{1}, sent, Action::kAssign).Wait();
    EXPECT_EQ(Pulled(client_, exact, {1}), rounded);
    client_.Push(exact, Keys{2}, sent, Action::kAssign).Wait();
    EXPECT_EQ(Pulled(narrow, table, {2}), rounded);
    EXPECT_EQ(Pulled(client_, exact, {2}), sent);
  }
}

TEST_F(ClientTest, ADifferingDeclarationIsRefusedByItsField) {
  client_.CreateTable({.name = "t", .width = 10});
  Client other(endpoints_);
  EXPECT_THAT(ErrorOf([&] { other.CreateTable({.name = "t", .width = 12}); }),
              HasSubstr("width is 12, not 10"));
  EXPECT_THAT(
      ErrorOf([&] { other.CreateTable({.name = "t", .width = 10, .optimizer = {.rate = 1}}); }),
      HasSubstr("optimizer.rate"));
  EXPECT_EQ(other.CreateTable({.name = "t", .width = 10}).spec().width, 10);
}

TEST_F(ClientTest, AWrongCallChangesNothingAndTheClientGoesOn) {
  const TableHandle table = client_.CreateTable({.name = "t", .rows = 100, .width = 2});
  const TableHandle dense =
      client_.CreateTable({.name = "d", .kind = TableKind::kDense, .rows = 2});
  const auto push = [&](const TableHandle& to, const Keys& keys, const Values& values) {
    return ErrorOf<Error>([&] { client_.Push(to, keys, values).Wait(); });
  };
  EXPECT_THAT(push(table, {1, 2}, {1, 1, 1}), HasSubstr("3 floats do not make 2 rows of width 2"));
  EXPECT_THAT(push(table, {1, 100}, {1, 1, 1, 1}), HasSubstr("key 100 is not below"));
  EXPECT_THAT(push(table, {1, 2}, {1, 1, 1, NAN}), HasSubstr("NaN"));
  EXPECT_THAT(push(dense, {1}, {1}), HasSubstr("takes no keys"));
  EXPECT_THAT(push(dense, {}, {}), HasSubstr("0 floats do not make 2 rows"));
  EXPECT_THAT(push(Client(endpoints_).CreateTable(table.spec()), {1}, {1, 1}),
              HasSubstr("another client's"));
  EXPECT_THAT(ErrorOf([&] { client_.Scan(dense, {}); }), HasSubstr("is dense"));
  EXPECT_THAT(Pulled(client_, table, {1, 2}), Each(0));
}

TEST_F(ClientTest, AfterABarrierEveryMembersPushesAreThere) {
  constexpr uint32_t kMembers = 4;
  const Keys keys = SpreadKeys(50);
  const Values ones(keys.size(), 1);
  std::vector<std::jthread> members;
  members.reserve(kMembers);
  for (uint32_t member = 0; member < kMembers; ++member) {
    members.emplace_back([&, member] {
      Client client(endpoints_);
      const TableHandle table = client.CreateTable({.name = "t"});
      for (uint32_t round = 1; round <= 20; ++round) {
        const Future pushed = client.Push(table, keys, ones, Action::kAdd);
        const Future met = client.Barrier("pushed", kMembers, member);
        EXPECT_THAT(Pulled(client, table, keys), Each(round * kMembers));
        client.Barrier("pulled", kMembers, member).Wait();
      }
    });
  }
}

TEST_F(ClientTest, ABarrierNamesTheMemberThatNeverComes) {
  Client lonely(endpoints_, {.startup_timeout = 2s});
  EXPECT_THAT(ErrorOf<TimeoutError>([&] { lonely.Barrier("pair", 2, 0).Wait(); }),
              HasSubstr("member 1 did not come"));
}

TEST_F(ClientTest, EndpointsInAnotherOrderAreRefused) {
  const std::vector reversed(servers_.endpoints().rbegin(), servers_.endpoints().rend());
  EXPECT_THAT(ErrorOf([&] { Client client(JoinEndpoints(reversed)); }),
              HasSubstr("in the same order"));
}

TEST(Client, NamesAServerThatNeverAnswersOrIsLost) {
  const ReservedPort nobody;
  EXPECT_THAT(ErrorOf<TimeoutError>([&] { Client(nobody.endpoint(), {.startup_timeout = 200ms}); }),
              HasSubstr(nobody.endpoint() + " did not answer"));

  std::optional<ServerThreads> server(std::in_place, ShardOptions{.timeout = 2s});
  const std::string endpoint = JoinEndpoints(server->endpoints());
  Client client(endpoint);
  const TableHandle table = client.CreateTable({.name = "t"});
  server.reset();
  for (int call = 0; call < 2; ++call) {
    EXPECT_THAT(ErrorOf<Error>([&] { Pulled(client, table, {1}); }),
                HasSubstr(endpoint + ": the server was stopped"));
  }
}

TEST(Client, ThrowsWhenDescriptorsRunOut) {
  const ReservedPort nobody;
  rlimit before{};
  getrlimit(RLIMIT_NOFILE, &before);
  const rlimit few{Descriptor(dup(0)).get() + rlim_t{3}, before.rlim_max};
  setrlimit(RLIMIT_NOFILE, &few);
  const std::string error = ErrorOf<Error>([&] { Client{nobody.endpoint()}; });
  setrlimit(RLIMIT_NOFILE, &before);
  EXPECT_THAT(error, HasSubstr("ulimit -n"));
}

}  // namespace
}  // namespace rowhouse
