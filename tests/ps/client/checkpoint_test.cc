// Named checkpoints on real disks. tests/simulation has them under crashes.
#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <fstream>
#include <thread>

#include "ps/disk/file_system.h"
#include "tests/ps/client/any_client.h"
#include "tests/support/errors.h"

namespace rowhouse {
namespace {

namespace fs = std::filesystem;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<Path> FilesIn(const Path& folder) {
  std::vector<Path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() && entry.path().filename() != ".lock")
      files.push_back(entry.path());
  }
  return files;
}

using Checkpoint = AnyClient;
INSTANTIATE_TEST_SUITE_P(, Checkpoint, EmbeddedAndOnThreeServers());

TEST_P(Checkpoint, BringsBackAllTablesAndItsAttachment) {
  const TableHandle table = client().CreateTable(
      {.name = "t", .optimizer = {.kind = OptimizerKind::kMomentum, .rate = 1, .momentum = 0.5}});
  const Keys keys = SpreadKeys(100);
  std::string attachment(1'300'000, '\0');
  attachment.back() = 'z';
  client().Push(table, keys, Values(100, 2)).Wait();
  client().SetLearningRate(table, 3);
  client().Checkpoint("z-first", attachment);
  client().DropTable("t");
  client().CreateTable({.name = "later"});
  client().Checkpoint("a-second");
  EXPECT_THAT(client().ListCheckpoints(), ElementsAre("z-first", "a-second"));

  EXPECT_EQ(client().Restore("z-first"), attachment);
  EXPECT_THAT(client().ListTables(), ElementsAre("t"));
  client().Push(table, keys, Values(100, 0)).Wait();
  EXPECT_THAT(Pulled(client(), table, keys), Each(-5));
  client().DeleteCheckpoint("z-first");
  Restart(GetParam());
  EXPECT_THAT(Pulled(client(), client().OpenTable("t"), keys), Each(-5));
  EXPECT_EQ(client().Restore("a-second"), "");
  client().DeleteCheckpoint("a-second");
  EXPECT_THAT(FilesIn(folder_ / "checkpoints"), IsEmpty());
}

TEST_P(Checkpoint, IsRestoredOntoAnotherNumberOfServers) {
  const Keys keys = SpreadKeys(5000);
  client()
      .Put(client().CreateTable({.name = "sparse", .precision = Precision::kFloat16}), keys,
           Values(5000, 0.5))
      .Wait();
  client()
      .Put(client().CreateTable({.name = "dense", .kind = TableKind::kDense, .rows = 50'000}), {},
           Counting(50'000))
      .Wait();
  client().Checkpoint("c", "extra");
  for (const uint32_t servers : {0, 2, 4}) {
    const TempFolder other;
    fs::copy(folder_ / "checkpoints", other / "checkpoints", fs::copy_options::recursive);
    std::optional<Servers> threads;
    if (servers > 0) threads.emplace(servers, other.path());
    Client moved = threads ? threads->Connect() : Client::Embedded({.snapshot_dir = other.path()});
    EXPECT_EQ(moved.Restore("c"), "extra");
    EXPECT_THAT(Pulled(moved, moved.OpenTable("sparse"), keys), Each(0.5));
    EXPECT_EQ(Pulled(moved, moved.OpenTable("dense"), {}), Counting(50'000));
  }
}

TEST_P(Checkpoint, WrongCallsChangeNothing) {
  const TableHandle table = client().CreateTable({.name = "t"});
  client().Checkpoint("taken", "first");
  client().Put(table, Keys{1}, Values{1}).Wait();
  const std::vector<Path> files = FilesIn(folder_.path());
  for (const std::string& name :
       {std::string("../x"), std::string(), std::string(".."), std::string("a/b"),
        std::string(101, 'a'), std::string("a\0b", 3)}) {
    EXPECT_THAT(ErrorOf([&] { client().Checkpoint(name); }), HasSubstr("cannot name"));
    EXPECT_THAT(ErrorOf([&] { client().Restore(name); }), HasSubstr("cannot name"));
    EXPECT_THAT(ErrorOf([&] { client().DeleteCheckpoint(name); }), HasSubstr("cannot name"));
  }
  EXPECT_THAT(ErrorOf([&] { client().Checkpoint("taken", "second"); }), HasSubstr("taken"));
  EXPECT_THAT(ErrorOf([&] { client().Checkpoint("large", std::string((256 << 20) + 1, 'x')); }),
              HasSubstr("256 MiB"));
  EXPECT_THROW(client().Restore("absent"), NotFoundError);
  EXPECT_THROW(client().DeleteCheckpoint("absent"), NotFoundError);
  EXPECT_EQ(FilesIn(folder_.path()), files);
  EXPECT_THAT(Pulled(client(), table, {1}), Each(1));
  EXPECT_EQ(client().Restore("taken"), "first");
}

TEST_P(Checkpoint, ADamagedOneLeavesTheTablesAlone) {
  const TableHandle table = client().CreateTable({.name = "t"});
  const Keys keys = SpreadKeys(100);
  client().Checkpoint("c");
  client().Put(table, keys, Values(100, 1)).Wait();
  const Path last_part = folder_ / "checkpoints/c" / (GetParam() == 0 ? "server_0" : "server_2");
  for (const Path& file : FilesIn(last_part)) fs::resize_file(file, 10);
  EXPECT_THAT(ErrorOf<Error>([&] { client().Restore("c"); }), HasSubstr("nothing has changed"));
  EXPECT_THAT(Pulled(client(), table, keys), Each(1));
}

TEST_P(Checkpoint, SharesUnchangedRowsButNoErasedOne) {
  const TableHandle table = client().CreateTable({.name = "t", .width = 4});
  // Layers are not compressed, so this row can be found by its bytes.
  const std::string secret = "sixteen bytes...";
  Values row(4);
  std::memcpy(row.data(), secret.data(), secret.size());
  const auto holds_it = [&](const Path& folder) {
    return std::ranges::any_of(FilesIn(folder), [&](const Path& file) {
      return ReadFile(file, 1 << 30).find(secret) != std::string::npos;
    });
  };
  client().Put(table, SpreadKeys(30'000), Counting(120'000)).Wait();
  client().Put(table, Keys{7}, row).Wait();
  client().Checkpoint("first");
  client().Put(table, Keys{8}, Values(4)).Wait();
  client().Checkpoint("second");
  uint64_t own_bytes = 0;
  for (const Path& file : FilesIn(folder_ / "checkpoints/second"))
    own_bytes += fs::hard_link_count(file) == 1 ? fs::file_size(file) : 0;
  EXPECT_LT(own_bytes, 50'000);
  EXPECT_TRUE(holds_it(folder_ / "checkpoints/second"));

  client().Erase(table, Keys{7}).Wait();
  client().Checkpoint("third");
  EXPECT_FALSE(holds_it(folder_ / "checkpoints/third"));
  client().DeleteCheckpoint("first");
  client().DeleteCheckpoint("second");
  Restart(GetParam());
  EXPECT_FALSE(holds_it(folder_.path()));
  EXPECT_EQ(client().Stats(client().OpenTable("t")).rows, 30'001);
}

// Two servers wrote the sample. Never write it anew.
TEST_P(Checkpoint, TheFirstFormatStillOpens) {
  fs::copy("tests/ps/client/format_1", folder_ / "checkpoints", fs::copy_options::recursive);
  EXPECT_EQ(client().Restore("sample"), "dense weights");
  const TableHandle table = client().OpenTable("sparse");
  EXPECT_EQ(table.spec().optimizer.kind, OptimizerKind::kFtrl);
  EXPECT_EQ(table.spec().optimizer.l1, 0.25);
  EXPECT_EQ(client().Stats(table).learning_rate, 0.5);
  Values values(8);
  Values states(16);
  client().Get(table, SpreadKeys(8), values, {}, states).Wait();
  EXPECT_EQ(values, Counting(8));
  EXPECT_EQ(states, Counting(16));
  EXPECT_EQ(Pulled(client(), client().OpenTable("dense"), {}), Counting(3));
}

TEST(CheckpointOnServers, HoldsNoHalfOfAPushThatTravelsInPieces) {
  const TempFolder folder;
  const Servers servers(3, folder.path());
  Client client = servers.Connect();
  const TableHandle table = client.CreateTable({.name = "t", .width = 32});
  const Keys keys = SpreadKeys(60'000);
  constexpr int kCheckpoints = 4;
  {
    std::atomic<int> pushes = 0;
    const std::jthread pusher([&](const std::stop_token& stop) {
      Client own = servers.Connect();
      const Values ones(keys.size() * 32, 1);
      for (; !stop.stop_requested(); ++pushes, pushes.notify_one())
        own.Push(own.OpenTable("t"), keys, ones, Action::kAdd).Wait();
    });
    for (int i = 0; i < kCheckpoints; ++i) {
      pushes.wait(pushes);
      client.Checkpoint(std::to_string(i));
    }
  }
  for (int i = 0; i < kCheckpoints; ++i) {
    client.Restore(std::to_string(i));
    const auto [least, most] = std::ranges::minmax(Pulled(client, table, keys));
    EXPECT_GT(least, i);
    EXPECT_EQ(least, most);
  }
}

TEST(CheckpointOnServers, HoldsNoHalfOfASharedStepThatOneMemberOnlyJoins) {
  const TempFolder folder;
  const Servers servers(3, folder.path());
  Client client = servers.Connect();
  const TableHandle table = client.CreateTable({.name = "t", .optimizer = {.rate = 1}});
  const Keys keys = SpreadKeys(30);
  constexpr int kCheckpoints = 100;
  std::atomic<int> steps = 0;
  std::atomic<int> last_step = INT32_MAX;
  const auto member = [&](uint32_t number) {
    Client own = servers.Connect();
    const Values ones(keys.size(), 1);
    Step step{.group = Step::Group{"ranks", 2, number}};
    if (number == 0) step.pushes = {{own.OpenTable("t"), {keys}, ones}};
    for (int i = 0; i < last_step; steps = ++i) own.PushPull(step).Wait();
  };
  {
    const std::jthread first(member, 0);
    const std::jthread second(member, 1);
    for (int i = 0; i < kCheckpoints; ++i) client.Checkpoint(std::to_string(i));
    last_step = steps + 1000;
  }
  for (int i = 0; i < kCheckpoints; ++i) {
    client.Restore(std::to_string(i));
    const Values counters = Pulled(client, table, keys);
    ASSERT_THAT(counters, Each(counters[0])) << i;
  }
}

TEST_P(Checkpoint, InheritsNoDamage) {
  const TableHandle table = client().CreateTable({.name = "t"});
  client().Put(table, SpreadKeys(3000), Counting(3000)).Wait();
  client().Checkpoint("first");
  std::fstream(folder_ / "checkpoints/first/server_0/step_1/layer_0.sst").seekp(100) << "rotten";
  client().Checkpoint("second");
  EXPECT_THAT(ErrorOf<Error>([&] { client().Checkpoint("third"); }), HasSubstr("try again"));
  client().Checkpoint("third");
  client().Restore("third");
  EXPECT_EQ(Pulled(client(), table, SpreadKeys(3000)), Counting(3000));
}

TEST_P(Checkpoint, ThatOtherServersAreWritingIsLeftAlone) {
  client().Checkpoint("ours");
  const Path theirs = folder_.Write("checkpoints/theirs/unfinished.sst", "");
  {
    const FileSystem::Lock lock = FileSystem().TryLock(folder_ / "checkpoints/.lock");
    client().Restore("ours");
    EXPECT_THAT(ErrorOf<Error>([&] { client().Checkpoint("more"); }), HasSubstr("other servers"));
    EXPECT_TRUE(fs::exists(theirs));
  }
  client().Restore("ours");
  EXPECT_FALSE(fs::exists(theirs));
}

TEST(CheckpointWithoutAFolder, IsRefused) {
  const Servers servers(1);
  EXPECT_THAT(ErrorOf([&] { servers.Connect().Checkpoint("c"); }), HasSubstr("snapshot_dir"));
  EXPECT_THAT(ErrorOf([&] { Client::Embedded().Checkpoint("c"); }), HasSubstr("snapshot_dir"));
}

}  // namespace
}  // namespace rowhouse
