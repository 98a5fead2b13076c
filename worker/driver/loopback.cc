#include "worker/driver/loopback.h"

#include <algorithm>
#include <numeric>
#include <thread>

#include "ps/base/interrupt.h"

namespace rowhouse {
namespace {

std::vector<Loopback::Address> FirstAddresses(size_t count) {
  std::vector<Loopback::Address> addresses(count);
  std::iota(addresses.begin(), addresses.end(), 0);
  return addresses;
}

}  // namespace

Loopback::Port::Port(Loopback& network, std::vector<Address> dialled, bool hurries)
    : network_(network),
      address_(network.next_address_++),
      dialled_(std::move(dialled)),
      hurries_(hurries) {
  network.ports_[address_] = this;
}

void Loopback::Port::Send(Peer to, const Message& message) {
  const Parcel parcel{address_, dialled_.empty() ? to : dialled_[to], message};
  for (int copies = network_.tap ? network_.tap(parcel.from, parcel.to, message) : 1; copies > 0;
       --copies) {
    network_.queues_[hurries_ ? 0 : 1].push_back(parcel);
  }
}

Loopback::Server::Server(Loopback& network, const ShardOptions& options)
    : port(network, {}, /*hurries=*/true), shard(options, 1, port) {
  port.on_event = [this](const Envelope* envelope) {
    envelope != nullptr ? shard.Handle(*envelope) : shard.Tick();
    while (shard.busy()) {
      if (!shard.Work()) std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  };
}

Loopback::Loopback(const std::vector<ShardOptions>& shards) {
  for (const ShardOptions& options : shards) servers_.emplace_back(*this, options);
}

std::vector<Endpoint> Loopback::endpoints() const {
  std::vector<Endpoint> endpoints(servers_.size(), {"simulated"});
  for (size_t i = 0; i < endpoints.size(); ++i) endpoints[i].port = i + 1;
  return endpoints;
}

void Loopback::RunUntil(const std::function<bool()>& done) {
  while (!done()) {
    ThrowIfInterrupted();
    std::deque<Parcel>& queue = queues_[queues_[0].empty() ? 1 : 0];
    if (queue.empty()) {
      Tick();
      continue;
    }
    const Parcel parcel = std::move(queue.front());
    queue.pop_front();
    Deliver(parcel);
  }
}

void Loopback::Deliver(const Parcel& parcel) {
  const auto found = ports_.find(parcel.to);
  if (found == ports_.end()) return;
  const std::vector<Address>& dialled = found->second->dialled_;
  const Peer peer =
      dialled.empty() ? parcel.from : std::ranges::find(dialled, parcel.from) - dialled.begin();
  const Envelope envelope{peer, parcel.message};
  Notify(parcel.to, &envelope);
}

void Loopback::Notify(Address address, const Envelope* envelope) {
  const auto found = ports_.find(address);
  if (found == ports_.end()) return;
  // A copy, as the port may go meanwhile.
  if (const auto on_event = found->second->on_event) on_event(envelope);
}

void Loopback::Tick() {
  std::vector<Address> addresses;
  addresses.reserve(ports_.size());
  for (const auto& [address, port] : ports_) addresses.push_back(address);
  for (const Address address : addresses) Notify(address, nullptr);
}

LoopbackDriver::OpenSession::OpenSession(Loopback& network, const SessionOptions& options)
    : port(network, FirstAddresses(options.servers.size()), /*hurries=*/true),
      session(options, port),
      store(session) {}

LoopbackDriver::LoopbackDriver(Loopback& network, std::vector<Loopback::Address> dialled)
    : network_(network), port_(network, std::move(dialled), /*hurries=*/false) {}

void LoopbackDriver::Attach(StateMachine& machine) {
  port_.on_event = [this, &machine](const Envelope* envelope) {
    envelope != nullptr ? machine.Handle(*envelope) : machine.Tick();
    if (session_ && machine.cancels_calls()) {
      session_->session.End(std::make_exception_ptr(Error("the round is over")));
    }
    Advance();
  };
}

RemoteStore& LoopbackDriver::Open(const SessionOptions& options) {
  session_ = std::make_unique<OpenSession>(network_, options);
  session_->port.on_event = [this](const Envelope* envelope) {
    envelope != nullptr ? session_->session.Handle(*envelope) : session_->session.Tick();
    Advance();
  };
  return session_->store;
}

void LoopbackDriver::Close(const std::optional<std::string>& failure) {
  if (session_) session_->session.Leave(failure);
  session_ = nullptr;
}

void LoopbackDriver::Run(Task task) {
  task_.emplace(std::move(task));
  Advance();
}

void LoopbackDriver::Advance() {
  while (task_ && !task_->done()) {
    if (!(awaits_machine() ? TryCondition() : session_->store.awaited().done())) return;
    awaits_machine() ? ResumeFromCondition() : session_->store.Resume();
  }
}

}  // namespace rowhouse
