#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>

#include "ps/base/random.h"
#include "ps/disk/disk_tier.h"
#include "ps/log/change_log.h"
#include "ps/log/live_copy.h"
#include "ps/table/sparse_table.h"
#include "tests/ps/snapshot/workload.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace rowhouse {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Keys = std::vector<Key>;

// Tables, and the log in their folder.
struct Logged {
  explicit Logged(const Path& folder, bool accepts_loss = false,
                  std::unique_ptr<Tier> tier = nullptr)
      : tables(kNoLimit, 1, std::move(tier)),
        commits(log.Recover({FileSystem(), folder, Durability::kKill, accepts_loss}, {},
                            [this](std::string_view text) { sessions += text; })) {}

  void Count(int times) {
    for (int i = 0; i < times; ++i) {
      tables.Declare({.name = "count"}, {}).Apply({Keys{7}}, Floats(1, 1).data(), Action::kAdd);
      ASSERT_TRUE(log.Commit("s"));
    }
  }
  float count() const {
    float value = 0;
    if (const Table* table = tables.TryFind(HashBytes("count"))) table->Read({Keys{7}}, &value);
    return value;
  }

  TableSet tables;
  ChangeLog log{tables, {}, UniqueNumber()};
  std::string sessions;
  uint64_t commits;
};

// A step of the workload, and now and then another kind of change.
void Change(const Workload& work, TableSet& tables, uint64_t step) {
  work.Step(tables, step);
  Random random(Mix(work.seed, step));
  Table* halves = tables.TryFind(HashBytes("halves"));
  if (halves == nullptr) return;
  Keys keys(50);
  std::iota(keys.begin(), keys.end(), random.Below(work.keys));
  const uint64_t choice = random.Below(10);
  if (choice == 0) tables.Drop(HashBytes("budget"));
  if (choice == 1) halves->set_rate(random.Unit());
  if (choice == 2) dynamic_cast<SparseTable&>(tables.Find(HashBytes("aging"))).Erase(keys);
  if (choice != 3) return;
  halves->Apply({keys}, Floats(keys.size() * work.width, 2).data(), Action::kAssign);
  halves->SetStates({keys}, Floats(keys.size(), 3).data());
}

std::unique_ptr<Tier> TierIf(bool wanted, const Path& folder) {
  return wanted ? NewTier({folder, 30'000}) : nullptr;
}

TEST(ChangeLog, ReplayGivesTheSameTables) {
  for (uint64_t seed = 0; seed < 4; ++seed) {
    const TempFolder folder;
    const Workload work{seed};
    Logged first(folder.path(), false, TierIf(seed % 2 == 1, folder / "a"));
    for (uint64_t step = 0; step < 30; ++step) {
      Change(work, first.tables, step);
      ASSERT_TRUE(first.log.Commit());
    }
    Logged second(folder.path(), false, TierIf(seed >= 2, folder / "b"));
    EXPECT_EQ(second.commits, 30);
    EXPECT_EQ(work.Probe(second.tables), work.Probe(first.tables)) << "seed " << seed;
  }
}

TEST(ChangeLog, ACopyOfChangingTablesEndsEqualAndStaysSo) {
  for (uint64_t seed = 0; seed < 4; ++seed) {
    const TempFolder folder;
    const Workload work{seed};
    TableSet leader(kNoLimit, 1, TierIf(seed % 2 == 1, folder / "a"));
    TableSet copy(kNoLimit, 1, TierIf(seed >= 2, folder / "b"));
    ChangeLog log(leader, {}, seed);
    uint64_t step = 0;
    while (step < 10) Change(work, leader, step++);
    log.Follow(1, std::nullopt);
    uint64_t state = log.state();
    const auto change_and_follow = [&](const auto& apply) {
      Change(work, leader, step++);
      for (const Frame& frame : log.Follow(1, state).value_or(std::vector<Frame>())) {
        apply(frame, {}, copy);
        state = frame.id;
      }
      ASSERT_EQ(state, log.state());
    };
    for (CopyPiece piece = CopyOf(leader, std::nullopt);; piece = CopyOf(leader, piece.rest)) {
      if (piece.frame) LoadFrame(*piece.frame, {}, copy);
      if (!piece.rest) break;
      change_and_follow(LoadFrame);
    }
    while (!copy.FinishRestore()) continue;
    for (int more = 0; more < 10; ++more) change_and_follow(ReplayFrame);
    EXPECT_EQ(work.Probe(copy), work.Probe(leader)) << "seed " << seed;
  }
}

TEST(ChangeLog, TablesAtTheirMemoryLimitReplayTheUpdatesOfTheirRows) {
  const TempFolder folder;
  Logged(folder.path()).Count(3);
  TableSet tables(/*memory_limit=*/8);
  ChangeLog log(tables, {}, 1);
  EXPECT_EQ(log.Recover({FileSystem(), folder.path()}, {}, [](std::string_view /*sessions*/) {}),
            3);
}

TEST(ChangeLog, AFollowerThatFallsFarBehindIsForgotten) {
  TableSet tables(kNoLimit);
  ChangeLog log(tables, {}, 1);
  Table& table = tables.Declare({.name = "t", .width = 1 << 18}, {});
  log.Follow(1, std::nullopt);
  const uint64_t state = log.state();
  const Floats row(1 << 18, 1);
  for (uint64_t bytes = 0; bytes < Backlog::kMostBytes + (4 << 20); bytes += 1 << 20)
    table.Apply({Keys{1}}, row.data(), Action::kAdd);
  EXPECT_EQ(log.followers(), 0);
  EXPECT_FALSE(log.Follow(1, state).has_value());
}

TEST(ChangeLog, ALogCutAnywhereGivesItsWholeCommitsAndGoesOn) {
  const TempFolder folder;
  Logged(folder.path()).Count(3);
  const std::string whole = folder.Read("log_0");
  float last_recovered = 0;
  for (size_t bytes = 0; bytes <= whole.size(); bytes += 4) {
    const TempFolder torn;
    torn.Write("log_0", whole.substr(0, bytes) + std::string(bytes % 8 * 50, '\0'));
    Logged logged(torn.path());
    last_recovered = logged.count();
    EXPECT_EQ(logged.sessions.size(), logged.count());
    logged.Count(1);
    EXPECT_EQ(Logged(torn.path()).count(), logged.count());
  }
  EXPECT_EQ(last_recovered, 3);
}

TEST(ChangeLog, DamageBeforeTheTailStopsTheStartAndDeletesNothing) {
  const TempFolder folder;
  Logged(folder.path()).Count(2);
  Logged logged(folder.path());
  logged.Count(1);
  const size_t before_last = folder.Read("log_2").size();
  logged.Count(1);
  for (const auto& [name, size] :
       {std::pair("log_0", folder.Read("log_0").size()), std::pair("log_2", before_last)}) {
    const std::string whole = folder.Read(name);
    for (size_t at = 0; at < size; at += 7) {
      std::string damaged = whole;
      damaged[at] ^= 1;
      folder.Write(name, damaged);
      ASSERT_THAT(ErrorOf([&] { Logged{folder.path()}; }), HasSubstr("is damaged at byte"))
          << name << at;
      ASSERT_EQ(folder.Read(name), damaged);
    }
    folder.Write(name, whole);
  }
  EXPECT_THAT(FileSystem().List(folder.path()), ElementsAre("log_0", "log_2"));

  const std::string first = folder.Read("log_0");
  folder.Write("log_0", first.substr(0, first.size() - 8));
  Logged(folder.path(), /*accepts_loss=*/true).Count(5);
  EXPECT_EQ(Logged(folder.path()).count(), 6);
  EXPECT_THAT(FileSystem().List(folder.path()),
              ElementsAre(HasSubstr("aside_log_2"), "log_0", "log_1"));
  std::filesystem::remove(folder / "log_0");
  EXPECT_THAT(ErrorOf([&] { Logged{folder.path()}; }), HasSubstr("lacks the commits 0 to 0"));
}

// format_1 has a change of every kind. Never write it anew.
TEST(ChangeLog, TheStoredSampleStillOpens) {
  const TempFolder folder;
  std::filesystem::copy("tests/ps/log/format_1", folder.path());
  const Logged logged(folder.path());
  EXPECT_EQ(logged.count(), 2);
  EXPECT_EQ(logged.sessions, "ss");
  EXPECT_EQ(logged.tables.all().size(), 3);
  // Its momentum of 0.5 carries on.
  Table& dense = logged.tables.Find(HashBytes("dense"));
  Floats values(3);
  dense.Apply({.range = {0, 2}}, Floats(2, 0).data(), Action::kOptimize);
  dense.Get({.range = {0, 2}}, {values.data()});
  EXPECT_THAT(std::vector(values.begin(), values.end() - 1), ElementsAre(-1.5, -3));
  EXPECT_EQ(dense.step(), 1);
  // Key 2 was erased, key 3 was pushed once, and the rate has become 4.
  Table& sparse = logged.tables.Find(HashBytes("sparse"));
  sparse.Apply({Keys{2, 3}}, Floats(2, 1).data(), Action::kOptimize);
  sparse.Read({Keys{1, 2, 3}}, values.data());
  EXPECT_THAT(values, ElementsAre(-1, 0, -4));
}

}  // namespace
}  // namespace rowhouse
