#include "tests/simulation/standalone.h"

#include <algorithm>
#include <deque>
#include <numeric>

#include "ps/snapshot/snapshots.h"

namespace rowhouse {
namespace {

constexpr uint32_t kTeams = 3;
constexpr uint32_t kCalls = 30;
// Enough that every shard has some of each client's counters.
constexpr uint32_t kCounters = 32;

const TableSpec& Counters() {
  static const TableSpec table{.name = "counters"};
  return table;
}

// What each client of a team does. Every call also pulls.
struct Script {
  struct Line {
    bool pushes;
    bool meets;
  };

  static Script Draw(Random& random) {
    Script script{.clients = FromOneTo(3, random), .window = 1 + random.Below(4)};
    const bool sociable = random.Below(2) == 0;
    // Pushes come early, so that a server may die with only pulls to forget.
    const uint64_t pushing_calls = 1 + random.Below(kCalls);
    for (uint32_t call = 0; call < kCalls; ++call) {
      const bool early = call < pushing_calls;
      script.lines.push_back({early && random.Below(3) != 0, sociable && random.Below(5) == 0});
    }
    return script;
  }

  uint32_t clients = 1;
  // The calls that a client has under way.
  uint64_t window = 1;
  std::vector<Line> lines{};
};

// The trivial model is `pushes_`: what each of its counters must hold.
class ScriptedClient {
 public:
  ScriptedClient(World& world, const Script& script, uint32_t team, uint32_t member, uint64_t id)
      : world_(world),
        script_(script),
        seat_{.group = std::to_string(team), .size = script.clients, .member = member},
        id_(id),
        keys_(kCounters),
        session_(world.network().Connect({.client = id, .startup_timeout = kPatience})),
        declared_(session_.Declare(std::span(&Counters(), 1))) {
    std::iota(keys_.begin(), keys_.end(), id * kCounters);
  }

  // A rendezvous may time out only if a teammate has left: it failed, or a server forgot its last.
  void Step(bool team_is_whole) {
    if (ended()) return;
    try {
      Advance();
    } catch (const RolledBackError& error) {
      Require(may_have_lost_, "client {} lost nothing, and was told: {}", id_, error.what());
      GiveUp("client told of a rollback");
    } catch (const TimeoutError& error) {
      Require(!team_is_whole && restarts_ > 0, "client {} failed: {}", id_, error.what());
      GiveUp("client left alone at a meeting");
    }
  }

  // A server is about to start from these tables, which are null if it has no snapshot.
  void SeeRestart(const Table* table, bool was_stopped) {
    if (ended()) return;
    float saved = 0;
    ViewScratch scratch;
    if (table != nullptr) {
      for (const float* row : table->View({keys_}, scratch).rows) saved = std::max(saved, *row);
    }
    // A snapshot with none of its pushes need not know the client, and rendezvous leave no trace.
    const bool whole = was_stopped ? session_.joined() : saved > 0 && saved == pushes_ && !met_;
    may_have_lost_ |= !whole;
    ++restarts_;
  }

  bool ended() const { return session_.ended() && calls_.empty(); }

 private:
  static constexpr Duration kPatience = std::chrono::seconds(60);

  struct Pending {
    uint32_t line = 0;
    // Up to and including its own.
    float pushes = 0;
    std::vector<float> pulled = std::vector<float>(kCounters);
    std::shared_ptr<const Call> call{};
  };

  void Advance() {
    if (!declared_->done()) return;
    declared_->ThrowIfFailed();
    for (; !calls_.empty() && calls_.front().call->done(); calls_.pop_front())
      Check(calls_.front());
    while (next_line_ < kCalls && calls_.size() < script_.window) Submit(next_line_++);
    if (!calls_.empty()) return;
    if (restarts_ > 0) world_.Note("client went on across a restart");
    session_.Leave(std::nullopt);
  }

  void Submit(uint32_t line) {
    const auto [pushes, meets] = script_.lines[line];
    pushes_ += pushes ? 1 : 0;
    met_ |= meets;
    Pending& pending = calls_.emplace_back(Pending{line, pushes_});
    Exchange exchange{.pulls = {{&Counters(), keys_, pending.pulled}}};
    if (pushes) exchange.pushes = {{&Counters(), keys_, ones_, Action::kAdd}};
    if (meets) {
      exchange.rendezvous = seat_;
      exchange.rendezvous->payload = std::to_string(line);
      exchange.rendezvous->listens = true;
    }
    pending.call = session_.Submit(std::move(exchange));
  }

  void Check(const Pending& pending) const {
    pending.call->ThrowIfFailed();
    for (const float count : pending.pulled) {
      Require(count == pending.pushes, "call {} of client {} read {}, after {} of its {} pushes",
              pending.line, id_, count, pending.pushes, pushes_);
    }
    for (const std::string& payload : pending.call->payloads()) {
      Require(payload == std::to_string(pending.line), "client {}'s rendezvous {} met another's {}",
              id_, pending.line, payload);
    }
  }

  void GiveUp(const std::string& event) {
    world_.Note(event, std::to_string(id_));
    session_.Leave(std::nullopt);
    calls_.clear();
  }

  World& world_;
  const Script& script_;
  const Rendezvous seat_;
  const uint64_t id_;
  std::vector<Key> keys_;
  const std::vector<float> ones_ = std::vector<float>(kCounters, 1);
  Session& session_;
  std::shared_ptr<const Call> declared_;
  std::deque<Pending> calls_;
  uint32_t next_line_ = 0;
  float pushes_ = 0;
  uint32_t restarts_ = 0;
  bool met_ = false;
  bool may_have_lost_ = false;
};

// Now and then it is stopped, as by SIGTERM.
class StandaloneServer final : public ServerProgram {
 public:
  StandaloneServer(World& world, ShardId id, SnapshotPace pace, std::deque<ScriptedClient>& clients)
      : ServerProgram(world, id.index, pace), id_(id), clients_(clients) {}

 private:
  void Start() override {
    if (std::exchange(started_, true)) {
      TryHamperedStart();
      ShowClientsTheSnapshot();
    }
    was_stopped_ = false;
    ServerProgram::Start();
    world().AllowFullDisks();
  }

  bool Step() override {
    constexpr uint64_t kTurnsBetweenStops = 2000;
    if (world().random().Below(kTurnsBetweenStops) != 0) return true;
    try {
      shard().Stop();
      was_stopped_ = true;
      world().Note("server stopped", name());
    } catch (const Error& error) {
      world().Note("server stopped without a snapshot", error.what());
    }
    if (disk().has_power()) world().Kill(*this);
    return true;
  }

  // It must come up at its newest snapshot, or else not at all.
  void TryHamperedStart() {
    if (!world().HampersAStart()) return;
    // The clients hear nothing of it.
    const bool started = StartHampered([] { return false; });
    CheckSnapshotsUntouched();
    if (started) CheckNoReadFailed();
    Die();
    disk().FailReadAfter(FaultyDisk::kNever, 0);
  }

  void ShowClientsTheSnapshot() {
    TableSet tables(UINT64_MAX);
    Snapshots snapshots(Plan({}).storage, id_, tables);
    if (!snapshots.labels().empty()) snapshots.StartRestore(snapshots.labels()[0].step);
    snapshots.Finish();
    const Table* table = nullptr;
    try {
      table = &tables.Find(IdOf(Counters()));
    } catch (const Error&) {
      world().Note("server restarted empty", name());
    }
    for (ScriptedClient& client : clients_) client.SeeRestart(table, was_stopped_);
  }

  ShardId id_;
  std::deque<ScriptedClient>& clients_;
  bool started_ = false;
  bool was_stopped_ = false;
};

}  // namespace

void SimulateStandalone(uint64_t seed, Events& events) {
  Random random(seed);
  const uint32_t shards = 1 + random.Below(3);
  const SnapshotPace pace{.steps = 1 + random.Below(8),
                          .interval = std::chrono::seconds(random.Below(3)),
                          .keep = FromOneTo(3, random)};
  Luck luck = Luck::Draw(random, uint64_t{4} * kTeams * kCalls * shards);
  luck.spares_servers = false;
  // A server whose disk was full before its first snapshot comes back as one that has lost it.
  World world({.shard = {.count = shards}, .accepts_loss = true}, luck, random.Next(), events);
  std::deque<ScriptedClient> clients;
  for (uint32_t index = 0; index < shards; ++index) {
    world.Launch<StandaloneServer>(ShardId{index, shards}, pace, clients);
  }
  uint64_t next_id = 1;
  for (uint32_t team = 0; team < kTeams; ++team) {
    const Script script = Script::Draw(random);
    for (uint32_t member = 0; member < script.clients; ++member) {
      clients.emplace_back(world, script, team, member, next_id++);
    }
    world.RunUntil([&] {
      for (ScriptedClient& client : clients)
        client.Step(std::ranges::none_of(clients, &ScriptedClient::ended));
      return std::ranges::all_of(clients, &ScriptedClient::ended);
    });
    clients.clear();
  }
}

}  // namespace rowhouse
