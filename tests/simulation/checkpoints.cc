#include "tests/simulation/tables.h"

#include <algorithm>
#include <deque>
#include <numeric>

#include "tests/simulation/simulated_client.h"

namespace rowhouse {
namespace {

constexpr uint32_t kAdders = 8;
// Enough that every server has some of each adder's.
constexpr uint32_t kOwnCounters = 24;
constexpr uint32_t kEpisodes = 3;

// Each of its calls adds 1 to all its counters, in two tables.
class Adder {
 public:
  Adder(World& world, std::span<const TableSpec> tables, uint32_t number)
      : world_(world),
        tables_(tables),
        window_(FromOneTo(3, world.random())),
        session_(world.network().Connect({.client = world.random().Next()})) {
    std::iota(keys_.begin(), keys_.end(), number * kOwnCounters);
  }
  ~Adder() { session_.Leave(std::nullopt); }

  void Step() {
    // So that time passes, too.
    constexpr uint32_t kMostCalls = 40;
    for (; !calls_.empty() && calls_.front()->done() && !session_.ended(); calls_.pop_front())
      ++acknowledged_;
    // As the public client does, it makes no call until every server has admitted it.
    if (!session_.joined() || session_.ended()) return;
    if (calls_.size() == window_ || made_ == kMostCalls || world_.random().Below(16) != 0) return;
    calls_.push_back(session_.Submit({.pushes = {{tables_.data(), keys_, ones_, Action::kAdd},
                                                 {&tables_[1], keys_, ones_, Action::kAdd}}}));
    ++made_;
  }

  uint32_t acknowledged() const { return acknowledged_; }
  uint32_t made() const { return made_; }

 private:
  World& world_;
  const std::span<const TableSpec> tables_;
  const size_t window_;
  Session& session_;
  std::vector<Key> keys_ = std::vector<Key>(kOwnCounters);
  const std::vector<float> ones_ = std::vector<float>(kOwnCounters, 1);
  std::deque<std::shared_ptr<const Call>> calls_;
  uint32_t acknowledged_ = 0;
  uint32_t made_ = 0;
};

// One attempt at a checkpoint, on tables of its own.
struct Episode {
  std::string name;
  std::vector<TableSpec> tables{{.name = name + "_a"}, {.name = name + "_b"}};
  bool acknowledged = false;
  // No server had lost any of its calls when the checkpoint began.
  bool began_intact = false;
  // For each adder, the calls that the checkpoint must hold, and those that it may.
  std::vector<uint32_t> least{};
  std::vector<uint32_t> most{};
};

void Play(World& world, Episode& episode) {
  const uint32_t crashes = world.crashes();
  std::deque<Adder> adders;
  const auto add = [&] { std::ranges::for_each(adders, &Adder::Step); };
  const auto note_beginning = [&](CheckpointCommand::Kind kind) {
    if (kind == CheckpointCommand::Kind::kBegin) episode.began_intact = world.crashes() == crashes;
  };
  try {
    Client client = SimulatedBackend::Connect(world, {add, note_beginning});
    for (const TableSpec& table : episode.tables) client.CreateTable(table);
    for (uint32_t number = 0; number < kAdders; ++number)
      adders.emplace_back(world, episode.tables, number);
    const uint64_t start = world.turns() + world.random().Below(300);
    world.RunUntil([&] {
      add();
      return world.turns() >= start;
    });
    for (const Adder& adder : adders) episode.least.push_back(adder.acknowledged());
    client.Checkpoint(episode.name, "of " + episode.name);
    episode.acknowledged = true;
  } catch (const Error& error) {
    Excuse(world, crashes, error);
  }
  for (const Adder& adder : adders) episode.most.push_back(adder.made());
}

// The counters of both tables, one after the other; or nothing if the checkpoint is absent.
std::optional<std::vector<float>> ReadBack(Client& client, const Episode& episode) {
  if (std::ranges::count(client.ListCheckpoints(), episode.name) == 0) return std::nullopt;
  Require(client.Restore(episode.name) == "of " + episode.name, "{} has another attachment",
          episode.name);
  std::vector<float> counters(episode.tables.size() * kAdders * kOwnCounters);
  if (!episode.began_intact) return counters;
  std::vector<Key> keys(size_t{kAdders} * kOwnCounters);
  std::iota(keys.begin(), keys.end(), 0);
  for (size_t t = 0; t < episode.tables.size(); ++t)
    client
        .Pull(client.OpenTable(episode.tables[t].name), keys,
              std::span(counters).subspan(t * keys.size(), keys.size()))
        .Wait();
  return counters;
}

void Judge(World& world, const Episode& episode,
           const std::optional<std::vector<float>>& counters) {
  Require(counters || !episode.acknowledged, "checkpoint {} is gone", episode.name);
  if (!episode.began_intact) return;
  if (!episode.acknowledged)
    world.Note(counters ? "interrupted checkpoint whole" : "interrupted checkpoint absent");
  if (!counters) return;
  for (size_t i = 0; i < counters->size(); ++i) {
    const size_t adder = i / kOwnCounters % kAdders;
    const auto calls = static_cast<uint32_t>((*counters)[adder * kOwnCounters]);
    Require((*counters)[i] == static_cast<float>(calls), "{} holds half of a call of adder {}",
            episode.name, adder);
    Require(calls >= episode.least[adder] && calls <= episode.most[adder],
            "{} holds {} calls of adder {}", episode.name, calls, adder);
  }
  world.Note(episode.least == episode.most ? "checkpoint at rest" : "checkpoint amid pushes");
}

}  // namespace

void SimulateCheckpoints(uint64_t seed, Events& events) {
  constexpr uint32_t kServers = 3;
  Random random(seed);
  Luck luck = Luck::Draw(random, 4000);
  luck.spares_servers = false;
  World world({.shard = {.count = kServers}, .accepts_loss = true}, luck, random.Next(), events);
  for (uint32_t index = 0; index < kServers; ++index)
    world.Launch<ServerProgram>(index, SnapshotPace{.steps = 20 + random.Below(200), .keep = 2});
  world.RunUntil([] { return true; });  // starts the servers
  world.AllowFullDisks();
  std::vector<Episode> episodes;
  for (uint32_t number = 0; number < kEpisodes; ++number)
    Play(world, episodes.emplace_back(Episode{fmt::format("day{}", number)}));
  for (size_t next = 0; next < episodes.size();) {
    const uint32_t crashes = world.crashes();
    try {
      Client client = SimulatedBackend::Connect(world, {});
      Judge(world, episodes[next], ReadBack(client, episodes[next]));
      ++next;
    } catch (const Error& error) {
      Excuse(world, crashes, error);
    }
  }
}

}  // namespace rowhouse
