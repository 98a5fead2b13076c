// A whole job in one thread: real shards, sessions and machines, whose messages go through a queue.
// Time passes only when no message is left, so nobody is ever late.
#ifndef WORKER_DRIVER_LOOPBACK_H_
#define WORKER_DRIVER_LOOPBACK_H_

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "ps/server/shard.h"
#include "worker/driver/driver.h"

namespace rowhouse {

class Loopback {
 public:
  using Address = uint64_t;

  // One end of the network. What is sent to it after it has gone is lost.
  class Port final : public Outbox {
   public:
    // With `dialled` it is a client's, whose peer i is at dialled[i]. Messages of ports that
    // `hurry` go first: so one trainer finishes its exchange, and frees that memory, before the
    // next begins.
    Port(Loopback& network, std::vector<Address> dialled, bool hurries);
    Port(const Port&) = delete;
    Port& operator=(const Port&) = delete;
    ~Port() override { network_.ports_.erase(address_); }

    Address address() const { return address_; }
    void Send(Peer to, const Message& message) override;

    // It is given each message, or nothing for a tick. It may destroy the port.
    std::function<void(const Envelope*)> on_event;

   private:
    friend class Loopback;

    Loopback& network_;
    const Address address_;
    const std::vector<Address> dialled_;
    const bool hurries_;
  };

  // A shard for each of the options, at the addresses from 0.
  explicit Loopback(const std::vector<ShardOptions>& shards);

  // Made-up ones, for sessions.
  std::vector<Endpoint> endpoints() const;

  // Throws if the process is interrupted.
  void RunUntil(const std::function<bool()>& done);

  // If set, it sees each message as it is sent, and says how many copies arrive.
  std::function<int(Address from, Address to, const Message&)> tap;

 private:
  struct Parcel {
    Address from;
    Address to;
    Message message;
  };
  struct Server {
    Server(Loopback& network, const ShardOptions& options);

    Port port;
    Shard shard;
  };

  void Deliver(const Parcel& parcel);
  void Notify(Address address, const Envelope* envelope);
  void Tick();

  std::map<Address, Port*> ports_;
  Address next_address_ = 0;
  // Those in a hurry, and the others.
  std::array<std::deque<Parcel>, 2> queues_;
  std::deque<Server> servers_;
};

class LoopbackDriver final : public Driver {
 public:
  // The machine's messages go to `dialled`, or without any it listens.
  explicit LoopbackDriver(Loopback& network, std::vector<Loopback::Address> dialled = {});

  // For the machine, which must outlive the driver's use.
  Loopback::Port& port() { return port_; }
  void Attach(StateMachine& machine);

  RemoteStore& Open(const SessionOptions& options) override;
  void Close(const std::optional<std::string>& failure) override;
  RemoteStore* store() override { return session_ ? &session_->store : nullptr; }

  // Takes a task that has just been started, and runs it as messages come.
  void Run(Task task);
  bool done() const { return task_->done(); }
  void ThrowIfFailed() const { task_->ThrowIfFailed(); }

 private:
  struct OpenSession {
    OpenSession(Loopback& network, const SessionOptions& options);

    Loopback::Port port;
    Session session;
    RemoteStore store;
  };

  void Advance();

  Loopback& network_;
  Loopback::Port port_;
  std::unique_ptr<OpenSession> session_;
  std::optional<Task> task_;
};

}  // namespace rowhouse

#endif  // WORKER_DRIVER_LOOPBACK_H_
