#include <algorithm>
#include <deque>
#include <numeric>

#include "ps/server/follower.h"
#include "ps/table/sparse_table.h"
#include "tests/simulation/standalone.h"

namespace rowhouse {
namespace {

constexpr uint32_t kCountingCalls = 25;
constexpr uint32_t kKeysOfACounter = 24;

const TableSpec& CountsTable() {
  static const TableSpec table{.name = "counts"};
  return table;
}

// Adds 1 to each of its keys, again and again, and reads them. A member of a group adds to the
// group's keys, where the mean of all members' pushes counts.
class Counter {
 public:
  Counter(World& world, uint64_t id, std::optional<Rendezvous> seat, bool disks_fill)
      : world_(world),
        seat_(std::move(seat)),
        disks_fill_(disks_fill),
        window_(1 + world.random().Below(4)),
        keys_(kKeysOfACounter),
        session_(
            world.network().Connect({.client = id, .startup_timeout = std::chrono::seconds(600)})) {
    std::iota(keys_.begin(), keys_.end(), seat_ ? 0 : id * kKeysOfACounter);
  }

  void Step() {
    if (ended_) return;
    try {
      Advance();
    } catch (const Error& error) {
      // A restart may forget a refusal, or a session, that a full disk kept out of the log.
      Require(disks_fill_, "a client of durable servers was told: {}", error.what());
      world_.Note("client gave up on a full disk", error.what());
      End();
    }
  }

  bool ended() const { return ended_; }

  void CheckCounts(Session& session) const {
    std::vector<float> counts(keys_.size());
    const auto call = session.Submit({.pulls = {{&CountsTable(), keys_, counts}}});
    world_.RunUntil([&] { return call->done(); });
    call->ThrowIfFailed();
    for (const float count : counts)
      Require(count >= acknowledged_ && count <= made_,
              "a count is {} after {} pushes, of which {} were acknowledged", count, made_,
              acknowledged_);
  }

 private:
  struct OpenCall {
    bool pushes = false;
    // Up to and including its own.
    float made = 0;
    std::vector<float> pulled = std::vector<float>(kKeysOfACounter);
    std::shared_ptr<const Call> call{};
  };

  void Advance() {
    if (!session_.joined() && !session_.ended()) return;
    if (declared_ == nullptr) declared_ = session_.Declare(std::span(&CountsTable(), 1));
    if (!declared_->done()) return;
    declared_->ThrowIfFailed();
    for (; !calls_.empty() && calls_.front().call->done(); calls_.pop_front())
      Check(calls_.front());
    for (; submitted_ < kCountingCalls && calls_.size() < window_; ++submitted_) Submit();
    if (calls_.empty()) End();
  }

  void Submit() {
    const bool pushes = seat_ || world_.random().Below(3) != 0;
    OpenCall& open = calls_.emplace_back(OpenCall{pushes, made_ += pushes ? 1 : 0});
    Exchange exchange{.pulls = {{&CountsTable(), keys_, open.pulled}}};
    if (pushes) exchange.pushes = {{&CountsTable(), keys_, ones_, Action::kAdd}};
    exchange.rendezvous = seat_;
    open.call = session_.Submit(std::move(exchange));
  }

  void Check(const OpenCall& open) {
    try {
      open.call->ThrowIfFailed();
    } catch (const Error& error) {
      if (std::string_view(error.what()).find("make room") == std::string_view::npos) throw;
      world_.Note("push refused on a full disk");
      was_refused_ = true;
      return;
    }
    acknowledged_ += open.pushes ? 1 : 0;
    for (const float count : open.pulled) {
      Require(was_refused_ ? count >= acknowledged_ && count <= open.made : count == open.made,
              "a client read {} after {} pushes", count, open.made);
    }
  }

  void End() {
    session_.Leave(std::nullopt);
    calls_.clear();
    ended_ = true;
  }

  World& world_;
  const std::optional<Rendezvous> seat_;
  const bool disks_fill_;
  const uint64_t window_;
  std::vector<Key> keys_;
  const std::vector<float> ones_ = std::vector<float>(kKeysOfACounter, 1);
  Session& session_;
  std::shared_ptr<const Call> declared_;
  std::deque<OpenCall> calls_;
  uint32_t submitted_ = 0;
  float made_ = 0;
  float acknowledged_ = 0;
  bool was_refused_ = false;
  bool ended_ = false;
};

std::pair<std::vector<Key>, Floats> CountsIn(const TableSet& tables) {
  ScannedRows rows;
  if (const Table* table = tables.TryFind(IdOf(CountsTable())))
    dynamic_cast<const SparseTable&>(*table).Scan({}, SIZE_MAX, /*with_states=*/false, rows);
  return {rows.keys, rows.values};
}

// A durable server, and a follower of it on another machine.
class FollowedServer final : public ServerProgram, private Outbox {
 public:
  FollowedServer(World& world, ShardId id, SnapshotPace pace, Durability durability)
      : ServerProgram(world, id.index, pace),
        id_(id),
        pace_(pace),
        durability_(durability),
        port_(world.network().Attach([this](const Envelope* envelope) { Follow(envelope); })) {}

  bool is_followed() const {
    return running_ && CountsIn(copy_) == CountsIn(shard().executor().tables());
  }
  void FreeDisk() { disk().FillAfter(FaultyDisk::kNever); }

 private:
  void Start() override {
    SnapshotPlan plan = Plan(pace_);
    plan.durability = durability_;
    try {
      world().network().RestartShard(number(), plan, power());
    } catch (const Error& error) {
      Require(std::string_view(error.what()).find("No space") != std::string_view::npos,
              "a server did not start: {}", error.what());
      FreeDisk();
      world().network().RestartShard(number(), plan, power());
    }
    running_ = true;
    world().AllowFullDisks();
  }

  void Die() override {
    running_ = false;
    ServerProgram::Die();
  }

  void Send(Peer /*leader*/, const Message& message) override { port_.Send(number(), message); }

  // Now and then it starts from nothing.
  void Follow(const Envelope* envelope) {
    if (!follower_ || world().random().Below(300) == 0) {
      copy_.Clear();
      follower_.emplace(ShardOptions::Leader{name(), this}, id_, world().random().Next(), copy_,
                        Follower::Hooks());
      world().Note("follower started");
    }
    if (envelope != nullptr) follower_->Handle(envelope->message, world().Now());
    follower_->Poll(world().Now());
  }

  const ShardId id_;
  const SnapshotPace pace_;
  const Durability durability_;
  Outbox& port_;
  bool running_ = false;
  TableSet copy_{UINT64_MAX};
  std::optional<Follower> follower_;
};

}  // namespace

void SimulateDurable(uint64_t seed, Events& events) {
  Random random(seed);
  const uint32_t shards = 1 + random.Below(3);
  const SnapshotPace pace{.steps = 1 + random.Below(40), .keep = 1 + FromOneTo(2, random)};
  Luck luck = Luck::Draw(random, uint64_t{8} * kCountingCalls * shards);
  luck.spares_servers = false;
  luck.keeps_power = random.Below(2) == 0;
  // A server whose disk was full before its first snapshot comes back as one that has lost it.
  World world({.shard = {.count = shards}, .accepts_loss = luck.fills_disks}, luck, random.Next(),
              events);
  std::vector<FollowedServer*> servers(shards);
  for (uint32_t index = 0; index < shards; ++index) {
    servers[index] = &world.Launch<FollowedServer>(
        ShardId{index, shards}, pace, luck.keeps_power ? Durability::kKill : Durability::kPowerCut);
  }
  std::deque<Counter> counters;
  // A refusal would leave a group's other members waiting.
  const bool has_group = !luck.fills_disks && random.Below(2) == 0;
  for (uint32_t id = 1; id <= 4; ++id) {
    const Rendezvous seat{.group = "pair", .size = 2, .member = id - 1, .weight = 1};
    counters.emplace_back(world, id, has_group && id <= 2 ? std::optional(seat) : std::nullopt,
                          luck.fills_disks);
  }
  world.RunUntil([&] {
    for (Counter& counter : counters) counter.Step();
    return std::ranges::all_of(counters, &Counter::ended);
  });
  world.KillAll();
  world.EndBadLuck();
  for (FollowedServer* server : servers) server->FreeDisk();
  Session& last =
      world.network().Connect({.client = 99, .startup_timeout = std::chrono::seconds(600)});
  world.RunUntil([&] { return last.joined(); });
  last.Declare(std::span(&CountsTable(), 1));
  for (const Counter& counter : counters) counter.CheckCounts(last);
  world.RunUntil([&] { return std::ranges::all_of(servers, &FollowedServer::is_followed); });
}

}  // namespace rowhouse
