#include "tests/simulation/tables.h"

#include <algorithm>
#include <array>

#include "tests/simulation/simulated_client.h"

namespace rowhouse {
namespace {

// Rows of one float, under momentum. All numbers are small multiples of a power of two, so exact.
struct ModelTable {
  struct Row {
    float weight = 0;
    float velocity = 0;
    bool operator==(const Row&) const = default;
  };

  // With a momentum of 0, the state is the last gradient.
  void Optimize(Key key, float gradient) {
    rows[key] = {rows[key].weight - rate * gradient, gradient};
  }
  Row Find(Key key) const { return rows.contains(key) ? rows.at(key) : Row(); }

  std::map<Key, Row> rows;
  float rate = 1;
  uint64_t step = 0;
};

using ModelTables = std::map<std::string, ModelTable>;

template <typename Map>
std::vector<std::string> NamesIn(const Map& map) {
  std::vector<std::string> names;
  names.reserve(map.size());
  for (const auto& [name, value] : map) names.push_back(name);
  return names;
}

class VerbCaller {
 public:
  explicit VerbCaller(World& world) : world_(world), random_(world.random().Next()) {}

  // After an error, a new client takes up from a checkpoint.
  void Run(uint32_t calls) {
    while (calls > 0) {
      const uint32_t crashes = world_.crashes();
      try {
        Client client = SimulatedBackend::Connect(world_, {});
        client_ = &client;
        TakeUp();
        for (; calls > 0; --calls) CallAny();
        if (world_.crashes() != crashes) world_.Note("client went on across a restart");
      } catch (const Error& error) {
        Excuse(world_, crashes, error);
        // The failed call may still be on its way, and would rightly apply after the restore.
        const Duration arrived = world_.network().now() + world_.network().longest_delay();
        world_.RunUntil([&] { return world_.network().now() > arrived; });
      }
    }
  }

 private:
  void TakeUp() {
    const std::vector<std::string> listed = client_->ListCheckpoints();
    if (std::ranges::count(listed, in_doubt_) == 0) checkpoints_.erase(in_doubt_);
    in_doubt_.clear();
    CheckListed();
    if (!checkpoints_.empty()) return Restore(checkpoints_.begin()->first);
    tables_.clear();
    for (const std::string& name : client_->ListTables()) client_->DropTable(name);
    // An empty checkpoint is this client's first change on every server, so it hears of any
    // rollback.
    Checkpoint("empty");
    Restore("empty");
  }

  void CallAny() {
    const std::string name(1, static_cast<char>('a' + random_.Below(2)));
    const uint64_t choice = random_.Below(14);
    if (choice < 2) return CallOnCheckpoint(name);
    Require(client_->ListTables() == NamesIn(tables_), "the tables' names differ");
    if (!tables_.contains(name)) {
      client_->CreateTable(
          {.name = name,
           .optimizer = {.kind = OptimizerKind::kMomentum, .rate = 1, .momentum = 0}});
      tables_[name] = {};
    } else if (choice == 2) {
      client_->DropTable(name);
      tables_.erase(name);
    } else {
      constexpr std::array kVerbs = {&VerbCaller::Retune,   &VerbCaller::Put, &VerbCaller::Erase,
                                     &VerbCaller::PushPull, &VerbCaller::Get, &VerbCaller::Scan,
                                     &VerbCaller::TopK};
      (this->*kVerbs[random_.Below(kVerbs.size())])(client_->OpenTable(name), tables_[name]);
    }
  }

  void CallOnCheckpoint(const std::string& name) {
    if (!checkpoints_.contains(name)) return Checkpoint(name);
    if (random_.Below(2) == 0) return Restore(name);
    in_doubt_ = name;
    client_->DeleteCheckpoint(name);
    checkpoints_.erase(std::exchange(in_doubt_, {}));
    CheckListed();
  }

  void Checkpoint(const std::string& name) {
    checkpoints_[in_doubt_ = name] = tables_;
    client_->Checkpoint(name, name);
    in_doubt_.clear();
  }

  void Restore(const std::string& name) {
    Require(client_->Restore(name) == name, "{} has another attachment", name);
    tables_ = checkpoints_.at(name);
    world_.Note("checkpoint restored", name);
  }

  void CheckListed() {
    std::vector<std::string> listed = client_->ListCheckpoints();
    std::ranges::sort(listed);
    Require(listed == NamesIn(checkpoints_), "the checkpoints' names differ");
  }

  std::vector<Key> SomeKeys() {
    std::vector<Key> keys(random_.Below(12));
    std::ranges::generate(keys, [&] { return random_.Below(16); });
    return keys;
  }

  std::vector<float> SomeValues(size_t count) {
    std::vector<float> values(count);
    std::ranges::generate(values, [&] { return static_cast<float>(random_.Below(9)) - 4; });
    return values;
  }

  void Retune(const TableHandle& table, ModelTable& model) {
    client_->SetLearningRate(table, model.rate = static_cast<float>(random_.Below(4)) / 2);
    client_->SetStep(table, model.step = random_.Below(100));
  }

  void Put(const TableHandle& table, ModelTable& model) {
    const std::vector<Key> keys = SomeKeys();
    const std::vector<float> values = SomeValues(keys.size());
    const std::vector<float> states = SomeValues(keys.size());
    client_->Put(table, keys, values, states).Wait();
    for (size_t i = 0; i < keys.size(); ++i) model.rows[keys[i]] = {values[i], states[i]};
  }

  void Erase(const TableHandle& table, ModelTable& model) {
    const std::vector<Key> keys = SomeKeys();
    client_->Erase(table, keys).Wait();
    for (const Key key : keys) model.rows.erase(key);
  }

  void PushPull(const TableHandle& table, ModelTable& model) {
    const std::vector<Key> keys = SomeKeys();
    const std::vector<float> gradients = SomeValues(keys.size());
    const std::array<uint64_t, 1> one_bag = {0};
    std::array<float, 1> pooled{};
    client_
        ->PushPull(
            {.pushes = {{table, {keys}, gradients}}, .pulls = {{table, {keys, one_bag}, pooled}}})
        .Wait();
    std::map<Key, float> sums;
    for (size_t i = 0; i < keys.size(); ++i) sums[keys[i]] += gradients[i];
    for (const auto& [key, sum] : sums) model.Optimize(key, sum);
    ++model.step;
    for (const Key key : keys) pooled[0] -= model.Find(key).weight;
    Require(pooled[0] == 0, "a bag is off by {}", pooled[0]);
  }

  void Get(const TableHandle& table, ModelTable& model) {
    const std::vector<Key> keys = SomeKeys();
    std::vector<float> values(keys.size());
    std::vector<float> states(keys.size());
    std::vector<uint8_t> found(keys.size());
    client_->Get(table, keys, values, found, states).Wait();
    for (size_t i = 0; i < keys.size(); ++i) {
      Require((found[i] != 0) == model.rows.contains(keys[i]) &&
                  model.Find(keys[i]) == ModelTable::Row{values[i], states[i]},
              "key {} differs", keys[i]);
    }
    const TableStats stats = client_->Stats(table);
    Require(stats.rows == model.rows.size() && stats.step == model.step &&
                stats.learning_rate == model.rate,
            "the stats differ");
  }

  void Scan(const TableHandle& table, ModelTable& model) {
    std::map<Key, ModelTable::Row> rows;
    client_->ScanWithStates(table, [&](auto keys, auto values, auto states) {
      for (size_t i = 0; i < keys.size(); ++i) rows[keys[i]] = {values[i], states[i]};
    });
    Require(rows == model.rows, "a scan differs");
  }

  void TopK(const TableHandle& table, ModelTable& model) {
    const std::vector<Key> excluded = SomeKeys();
    const std::vector<float> query = SomeValues(1);
    std::vector<ScoredKey> best;
    for (const auto& [key, row] : model.rows) {
      if (std::ranges::count(excluded, key) == 0) best.push_back({key, row.weight * query[0]});
    }
    std::ranges::stable_sort(best, std::greater(), &ScoredKey::score);
    best.resize(std::min<size_t>(best.size(), 3));
    Require(client_->TopK(table, {.vectors = query, .k = 3, .exclude = excluded})[0] == best,
            "the best rows differ");
  }

  World& world_;
  Random random_;
  Client* client_ = nullptr;
  ModelTables tables_;
  std::map<std::string, ModelTables> checkpoints_;
  // A checkpoint that is being taken or deleted may be there or not.
  std::string in_doubt_;
};

}  // namespace

void SimulateVerbs(uint64_t seed, Events& events) {
  constexpr uint32_t kCalls = 50;
  Random random(seed);
  const uint32_t shards = FromOneTo(3, random);
  Luck luck = Luck::Draw(random, uint64_t{10} * kCalls * shards);
  luck.spares_servers = false;
  World world({.shard = {.count = shards}, .accepts_loss = true}, luck, random.Next(), events);
  for (uint32_t index = 0; index < shards; ++index)
    world.Launch<ServerProgram>(index, SnapshotPace{.steps = 1 + random.Below(8), .keep = 2});
  world.RunUntil([] { return true; });  // starts the servers
  world.AllowFullDisks();
  VerbCaller(world).Run(kCalls);
}

}  // namespace rowhouse
