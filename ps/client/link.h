#ifndef PS_CLIENT_LINK_H_
#define PS_CLIENT_LINK_H_

#include <deque>
#include <memory>
#include <optional>

#include "ps/client/call.h"
#include "ps/client/options.h"
#include "ps/wire/codec.h"
#include "ps/wire/liveness.h"

namespace rowhouse {

// A client's connection to one shard. It numbers requests, keeps a window of them in flight, and
// sends again what was lost. Nothing is resent on a timer: after a tick of silence the link pings,
// and the pong says what arrived, so a long wait at a rendezvous costs no traffic.
class Link {
 public:
  // What the server said when the link connected.
  struct Ticket {
    bool durable;
    uint64_t generation;
    bool under_way;
    bool holds_tables;
    bool read_only;
  };

  // Connects at once. The first call submitted must be the Hello, which waits for Open.
  Link(const SessionOptions& options, uint32_t shard, Outbox& outbox);

  const std::optional<Ticket>& ticket() const { return ticket_; }
  void Open();

  void Submit(const std::shared_ptr<Call>& call);

  // These throw if the session cannot go on.
  void Handle(const wire::Reply& reply, size_t bytes);
  void Tick(Duration elapsed);

  // Fails all that is outstanding.
  void Abort(const std::exception_ptr& error);

  void SayGoodbye(const std::optional<std::string>& failure);
  bool awaits_farewell() const { return awaits_farewell_; }

  bool stopping() const { return stopping_; }
  bool joined() const { return first_in_flight_ > 1; }
  Message Heartbeat() const { return Ping(true); }
  // The shorter of ours and the server's.
  Duration timeout() const { return server_.shorter_timeout(); }

 private:
  struct Queued {
    std::shared_ptr<Call> call;
    size_t next_request = 0;
  };
  struct InFlight {
    // Null once answered. The rest stays while an earlier request is open, as a server that is
    // restarted may need it again.
    std::shared_ptr<Call> call;
    size_t request = 0;
    Message message;
    size_t bytes = 0;
    bool changes = false;
    bool was_refused = false;
  };

  RequestId Id(uint64_t sequence) const {
    return {options_.client, incarnation_, sequence, first_in_flight_ - 1};
  }
  std::string Name() const;
  void Connect();
  void StartOver();
  Message Ping(bool quiet) const;
  void FillWindow();
  void Resend(uint64_t last_sent, const wire::Pong& pong);
  void Complete(const wire::Reply& reply, size_t bytes);
  std::exception_ptr ErrorOf(const wire::Refusal& refusal) const;

  const SessionOptions& options_;
  const uint32_t shard_;
  Outbox& outbox_;
  Liveness server_;
  uint64_t incarnation_ = 0;
  std::optional<Ticket> ticket_;
  bool open_ = false;
  std::deque<Queued> queue_;
  std::deque<InFlight> in_flight_;
  uint64_t first_in_flight_ = 1;
  uint64_t last_change_ = 0;
  size_t bytes_in_flight_ = 0;
  bool stopping_ = false;
  bool awaits_pong_ = false;
  bool awaits_farewell_ = false;
};

}  // namespace rowhouse

#endif  // PS_CLIENT_LINK_H_
