#include "tests/support/network.h"

#include "ps/wire/liveness.h"

namespace rowhouse {

constexpr int kMostTicksLate = 4;

struct Network::Node : Outbox {
  Node(Network& network, Peer address) : network(network), address(address) {}

  void Send(Peer to, const Message& message) override {
    if (alive && (!power || power())) network.Post(address, to, message);
  }

  // A session that a shard has from a snapshot has no connection until its client speaks.
  bool Probe(Peer to, const Message& message) override {
    return network.nodes_[to]->session != nullptr && Outbox::Probe(to, message);
  }

  Network& network;
  Peer address;
  bool alive = true;
  Power power;
  std::unique_ptr<Shard> shard;
  std::unique_ptr<Session> session;
  std::function<void(const Envelope*)> on_event;
};

Network::Network(const ShardOptions& options, uint64_t seed, Faults faults)
    : options_(options), random_(seed), faults_(faults) {
  for (uint32_t index = 0; index < options.shard.count; ++index) {
    nodes_.push_back(std::make_unique<Node>(*this, index));
    RestartShard(index);
  }
}

Network::~Network() = default;

Duration Network::longest_delay() const { return TickInterval(options_.timeout) * kMostTicksLate; }

void Network::KillShard(uint32_t index) {
  nodes_[index]->alive = false;
  nodes_[index]->shard.reset();
}

void Network::RestartShard(uint32_t index, const SnapshotPlan& snapshots, Power power,
                           uint64_t memory_limit) {
  KillShard(index);
  ShardOptions options = options_;
  options.shard.index = index;
  options.snapshots = snapshots;
  options.memory_limit = std::min(options.memory_limit, memory_limit);
  Node& node = *nodes_[index];
  node.shard = std::make_unique<Shard>(options, random_.Next() / 2 + 1, node);
  node.power = std::move(power);
  node.alive = true;
}

Shard& Network::shard(uint32_t index) { return *nodes_[index]->shard; }

Session& Network::Connect(SessionOptions options, Power power) {
  for (uint32_t index = 0; index < options_.shard.count; ++index) {
    options.servers.push_back({"shard", static_cast<uint16_t>(index + 1)});
  }
  Node& node = *nodes_.emplace_back(std::make_unique<Node>(*this, nodes_.size()));
  node.power = std::move(power);
  node.session = std::make_unique<Session>(std::move(options), node);
  return *node.session;
}

Outbox& Network::Attach(std::function<void(const Envelope*)> on_event) {
  Node& node = *nodes_.emplace_back(std::make_unique<Node>(*this, nodes_.size()));
  node.on_event = std::move(on_event);
  return node;
}

void Network::Kill(const Session& session) {
  for (const auto& node : nodes_) node->alive &= node->session.get() != &session;
}

void Network::Post(Peer from, Peer to, const Message& message) {
  bytes_sent_ += message.bytes.size();
  if (random_.Unit() < faults_.drop) {
    ++mishaps_.dropped;
    return;
  }
  for (;; ++mishaps_.repeated) {
    const uint64_t ticks = random_.Unit() < faults_.delay ? random_.Below(kMostTicksLate + 1) : 0;
    const Duration due = now_ + TickInterval(options_.timeout) * static_cast<int>(ticks);
    parcels_.insert({due, {to, {from, message}}});
    mishaps_.delayed += ticks > 0 ? 1 : 0;
    if (random_.Unit() >= faults_.repeat) return;
  }
}

// Disks are slow, so that messages and now and then a tick come in the middle of a snapshot.
bool Network::Work(bool messages_due) {
  for (uint32_t index = 0; index < options_.shard.count; ++index) {
    Shard* shard = nodes_[index]->shard.get();
    if (shard != nullptr && shard->is_commit_due() && (!messages_due || random_.Below(2) == 0)) {
      shard->Commit();
      return true;
    }
    if (shard == nullptr || !shard->busy()) continue;
    if (random_.Unit() >= (messages_due ? 0.25F : 0.9F)) continue;
    shard->Work();
    return true;
  }
  return false;
}

void Network::Turn() {
  const bool messages_due = !parcels_.empty() && parcels_.begin()->first <= now_;
  if (Work(messages_due)) return;
  if (messages_due) {
    const Parcel parcel = parcels_.extract(parcels_.begin()).mapped();
    Node& node = *nodes_[parcel.to];
    if (!node.alive) return;
    if (node.on_event) return node.on_event(&parcel.envelope);
    return node.shard ? node.shard->Handle(parcel.envelope) : node.session->Handle(parcel.envelope);
  }
  now_ += TickInterval(options_.timeout);
  for (const auto& node : nodes_) {
    if (node->on_event)
      node->on_event(nullptr);
    else if (node->alive)
      node->shard ? node->shard->Tick() : node->session->Tick();
  }
}

void Network::RunFor(Duration duration) {
  const Duration end = now_ + duration;
  RunUntil([&] { return now_ >= end; });
}

void Network::RunUntil(const std::function<bool()>& condition) {
  const Duration deadline = now_ + std::chrono::hours(24);
  while (!condition()) {
    if (now_ > deadline) throw std::logic_error("the network ran for a day in vain");
    Turn();
  }
}

const Call& Network::Await(const std::shared_ptr<const Call>& call) {
  RunUntil([&] { return call->done(); });
  call->ThrowIfFailed();
  return *call;
}

}  // namespace rowhouse
