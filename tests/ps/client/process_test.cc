// A client among processes: waits, forks, kills, keys and shared memory.
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>

#include "ps/client/connection.h"
#include "ps/client/inspect.h"
#include "tests/ps/client/any_client.h"
#include "tests/support/errors.h"
#include "tests/tools/cli/serve_process.h"

namespace rowhouse {
namespace {

using namespace std::chrono_literals;
using testing::Each;
using testing::HasSubstr;

// Runs it in a child of this process, and returns whether it said true.
bool InAChild(const std::function<bool()>& action) {
  const pid_t child = fork();
  if (child == 0) _exit(action() ? 0 : 1);
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

bool SharesMemory(pid_t process) {
  std::stringstream maps;
  maps << std::ifstream("/proc/" + std::to_string(process) + "/maps").rdbuf();
  return maps.str().find("memfd:") != std::string::npos;
}

// Large messages, both ways.
void PushAndPull(Client& client) {
  const TableHandle table = client.CreateTable({.name = "t", .width = 16});
  for (const size_t rows : {1000, 300'000, 1000}) {
    client.Put(table, SpreadKeys(rows), Counting(rows * 16)).Wait();
    ASSERT_EQ(Pulled(client, table, SpreadKeys(rows)), Counting(rows * 16));
  }
}

TEST(Waits, ACallGoesOnAfterWaitFor) {
  const Servers servers(2);
  Client first = servers.Connect();
  Future barrier = first.Barrier("g", 2, 0);
  EXPECT_FALSE(barrier.WaitFor(20ms));
  servers.Connect().Barrier("g", 2, 1).Wait();
  EXPECT_TRUE(Eventually([&] { return barrier.WaitFor(0ms); }));
}

TEST(Waits, EndAtTheirLimitOrWhenCancelled) {
  const ServeProcess server;
  EXPECT_THAT(ErrorOf<TimeoutError>([] { Client(FreeEndpoint(), {.waits = {.limit = 50ms}}); }),
              HasSubstr("50 ms"));
  bool cancels = false;
  Client client(server.endpoint(), {.waits = {.cancelled = [&] { return cancels; }}});
  cancels = true;
  EXPECT_THROW(client.Barrier("g", 2, 0).Wait(), CancelledError);
  cancels = false;
  EXPECT_THROW(client.ListTables(), CancelledError);
}

TEST(Waits, AnEmbeddedClientGoesOnAfterOneEnds) {
  const TempFolder folder;
  Client client = Client::Embedded({.snapshot_dir = folder.path(), .waits = {.limit = 1ms}});
  const TableHandle table = client.CreateTable({.name = "t", .width = 64});
  client.Put(table, SpreadKeys(200'000), Values(size_t{200'000} * 64, 1)).Wait();
  EXPECT_THROW(client.TopK(table, {Counting(size_t{64} * 2000)}), TimeoutError);
  EXPECT_THROW(client.Checkpoint("c"), TimeoutError);
  client.Close();
  Client again = Client::Embedded({.snapshot_dir = folder.path()});
  EXPECT_EQ(again.Stats(again.OpenTable("t")).rows, 200'000);
  again.Checkpoint("c");
}

TEST(Fork, TheChildIsToldAndTheParentGoesOn) {
  const ServeProcess server;
  const TempFolder folder;
  for (const bool embedded : {false, true}) {
    auto client = std::make_unique<Client>(
        embedded ? Client::Embedded({.snapshot_dir = folder.path(), .threads = 2})
                 : Client(server.endpoint()));
    const TableHandle table = client->CreateTable({.name = "t", .initializer = {.mean = 1}});
    EXPECT_TRUE(InAChild([&] {
      const std::string error = ErrorOf<Error>([&] { Pulled(*client, table, {1}); });
      client = nullptr;
      return error.find("fork") != std::string::npos;
    }));
    EXPECT_THAT(Pulled(*client, table, {1}), Each(1));
  }
}

TEST(Embedded, SnapshotsAreTakenUnaskedAndAServerOpensThem) {
  const TempFolder folder;
  EXPECT_TRUE(InAChild([&] {
    auto* killed =
        new Client(Client::Embedded({.snapshot_dir = folder.path(), .snapshot_interval = 5ms}));
    killed->Put(killed->CreateTable({.name = "t"}), Keys{1}, Values{7}).Wait();
    _exit(Eventually([&] { return std::filesystem::exists(folder / "server_0/step_2"); }) ? 0 : 1);
    return false;
  }));
  const ServeProcess server(FreeEndpoint(), {"--snapshot_dir=" + folder.path().string()});
  Client client(server.endpoint());
  EXPECT_THAT(Pulled(client, client.OpenTable("t"), {1}), Each(7));
  EXPECT_THAT(ErrorOf([&] { Client::Embedded({.snapshot_dir = folder.path()}); }),
              HasSubstr("in use"));
}

TEST(Embedded, RefusesGroupsAndCallsAfterClose) {
  Client client = Client::Embedded();
  client.Barrier("g", 1, 0).Wait();
  EXPECT_THAT(ErrorOf([&] { client.Barrier("g", 2, 0).Wait(); }), HasSubstr("serve"));
  client.Close();
  EXPECT_THAT(ErrorOf<Error>([&] { client.ListTables(); }), HasSubstr("closed"));
}

TEST(SharedMemory, IsUsedOnlyIfBothSidesAllowIt) {
  for (const auto& [server_allows, client_allows] :
       {std::pair(true, true), {true, false}, {false, true}}) {
    const ServeProcess server(FreeEndpoint(),
                              {server_allows ? "--shared_memory=1" : "--shared_memory=0"});
    Client client(server.endpoint(), {.shared_memory = client_allows});
    PushAndPull(client);
    EXPECT_EQ(SharesMemory(server.pid()), server_allows && client_allows);
  }
}

TEST(SharedMemory, GoesWithAKilledClient) {
  const ServeProcess server;
  // The child kills itself once memory is shared, and otherwise says true.
  EXPECT_FALSE(InAChild([&] {
    Client client(server.endpoint());
    PushAndPull(client);
    return !SharesMemory(server.pid()) || raise(SIGKILL) != 0;
  }));
  EXPECT_TRUE(Eventually([&] { return !SharesMemory(server.pid()); }));
}

TEST(SharedMemory, AClientGoesOnWithItsRestartedServer) {
  const TempFolder folder;
  const std::vector<std::string> flags = {"--snapshot_dir=" + folder.path().string()};
  ServeProcess first(FreeEndpoint(), flags);
  Client client(first.endpoint());
  PushAndPull(client);
  first.Signal(SIGTERM);
  first.Wait();
  const ServeProcess second(first.endpoint(), flags);
  EXPECT_TRUE(Eventually([&] {
    PushAndPull(client);
    return SharesMemory(second.pid());
  }));
}

TEST(Restart, KeepsThePushesThatWaitForAGroup) {
  const TempFolder folder;
  const std::vector<std::string> flags = {"--snapshot_dir=" + folder.path().string()};
  ServeProcess before(FreeEndpoint(), flags);
  const Keys keys = SpreadKeys(100'000);
  const Values ones(keys.size() * 16, 1);
  Client first(before.endpoint());
  const TableHandle table = first.CreateTable({.name = "t", .width = 16, .optimizer = {.rate = 1}});
  Future step =
      first.PushPull({.pushes = {{table, {keys}, ones}}, .group = Step::Group{"g", 2, 0}});
  ASSERT_TRUE(Eventually([&] {
    return !step.WaitFor(10ms) &&
           InspectServer(ParseEndpoint(before.endpoint()), kTestDeadline).tables[0].pushed_rows ==
               keys.size();
  }));
  before.Signal(SIGTERM);
  before.Wait();
  const ServeProcess after(before.endpoint(), flags);
  const std::jthread second([&] {
    Client(after.endpoint()).PushPull({.group = Step::Group{"g", 2, 1}}).Wait();
  });
  step.Wait();
  EXPECT_EQ(Pulled(first, table, keys), Values(ones.size(), -0.5));
}

// Each server has folders of its own, as on a machine of its own.
TEST(Restart, ACheckpointIsRestoredBesideClientsThatLostPushes) {
  const TempFolder folder;
  const std::array endpoints = {FreeEndpoint(), FreeEndpoint()};
  const std::string both = endpoints[0] + "," + endpoints[1];
  const auto start = [&](int index) {
    return std::make_unique<ServeProcess>(
        endpoints[index],
        std::vector{"--endpoints=" + both,
                    "--snapshot_dir=" + (folder / std::to_string(index)).string()});
  };
  std::array servers = {start(0), start(1)};
  Client idle(both, {.timeout = 8s});
  Client told(both);
  const Keys keys = SpreadKeys(20);
  idle.CreateTable({.name = "t"});
  idle.Checkpoint("c");
  idle.Restore("c");
  for (Client* client : {&idle, &told})
    client->Put(client->OpenTable("t"), keys, Counting(20)).Wait();
  servers[1] = nullptr;
  servers[1] = start(1);
  EXPECT_THROW(told.ListTables(), Error);
  Client fresh(both);
  fresh.Restore("c");
  EXPECT_THAT(Pulled(fresh, fresh.OpenTable("t"), keys), Each(0));

  EXPECT_THAT(ErrorOf([&] { fresh.Checkpoint("c"); }), HasSubstr("exists"));
  std::filesystem::copy(folder / "0/checkpoints/c", folder / "1/checkpoints/c",
                        std::filesystem::copy_options::recursive);
  fresh.DeleteCheckpoint("c");
  EXPECT_FALSE(std::filesystem::exists(folder / "1/checkpoints/c"));
}

TEST(Embedded, ARestoreOrACloseThatCannotSaveSaysSo) {
  const TempFolder folder;
  EXPECT_TRUE(InAChild([&] {
    Client client = Client::Embedded({.snapshot_dir = folder.path()});
    client.Put(client.CreateTable({.name = "t"}), SpreadKeys(10'000), Counting(10'000)).Wait();
    client.Checkpoint("c");
    std::signal(SIGXFSZ, SIG_IGN);
    rlimit limit{10'000, RLIM_INFINITY};
    setrlimit(RLIMIT_FSIZE, &limit);
    std::string errors = ErrorOf<Error>([&] { client.Restore("c"); });
    errors += ErrorOf<Error>([&] { client.Close(); });
    limit.rlim_cur = RLIM_INFINITY;
    setrlimit(RLIMIT_FSIZE, &limit);
    client.Close();
    return errors.find("a restart would undo") != std::string::npos &&
           errors.find("only in memory") != std::string::npos;
  }));
}

TEST(ReadOnlyKey, IsHeldToReadingByTheServer) {
  const TempFolder folder;
  const std::string key_dir = "--key_dir=" + (folder / "keys").string();
  ASSERT_EQ(RunProcess({"keygen", key_dir, "--clients=trainer"}).status, 0);
  ASSERT_EQ(RunProcess({"keygen", key_dir, "--clients=viewer", "--read_only"}).status, 0);
  const ServeProcess server(FreeEndpoint(), {key_dir + "/server"});
  Client trainer(server.endpoint(), {.key_dir = folder / "keys/trainer"});
  PushAndPull(trainer);
  Client viewer(server.endpoint(), {.key_dir = folder / "keys/viewer"});
  const TableHandle table = viewer.OpenTable("t");
  EXPECT_EQ(Pulled(viewer, table, SpreadKeys(1000)), Counting(16'000));
  EXPECT_THAT(ErrorOf([&] { viewer.DropTable("t"); }), HasSubstr("read-only"));

  // A session has none of the client's own checks.
  Connection bare({.servers = ParseEndpoints(server.endpoint()),
                   .client = 1,
                   .keys = ReadClientKeys(folder / "keys/viewer")});
  const Keys keys = SpreadKeys(10);
  const auto erasure =
      bare.session().Submit({.pushes = {{.table = &table.spec(), .keys = keys, .erases = true}}});
  bare.Wait(*erasure);
  EXPECT_THAT(ErrorOf([&] { erasure->ThrowIfFailed(); }), HasSubstr("only read"));
  EXPECT_EQ(viewer.Stats(table).rows, 300'000);
}

}  // namespace
}  // namespace rowhouse
