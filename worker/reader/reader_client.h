#ifndef WORKER_READER_READER_CLIENT_H_
#define WORKER_READER_READER_CLIENT_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "worker/reader/reader.h"

namespace rowhouse {

struct ReaderClientOptions {
  ReadingOptions reading{};
  // For messages: the endpoint of each peer.
  std::vector<std::string> readers{};
  // Or kVisitor.
  uint32_t trainer = 0;
  // Different in every run.
  uint64_t incarnation = 0;
};

// A page, and the reader that sent it.
struct Delivery {
  pages::PageT page{};
  std::string reader{};
};

// A trainer's connection to all readers, as a state machine. It asks one of them: its own while
// that is well, or else the next that is. After the first page it accepts only readers with the
// same data.
class ReaderClient final : public StateMachine {
 public:
  using RequestNumber = uint64_t;

  ReaderClient(ReaderClientOptions options, Outbox& outbox);

  // The page is kept until it is taken or cancelled, so the caller's open requests bound the
  // memory.
  RequestNumber Ask(const pages::QueryT& query);
  // Nothing while it is on its way. Throws, naming the readers, once none can be expected to send
  // it.
  std::optional<Delivery> Take(RequestNumber number);
  void Cancel(RequestNumber number) { asked_.erase(number); }

  // `failure` is empty if all went well.
  void Leave(const std::string& failure);
  // The readers have heard of it, or are not worth waiting for.
  bool has_left() const;

  void Handle(const Envelope& envelope) override;
  void Tick() override;
  Duration tick_interval() const override;

 private:
  struct KnownReader {
    Liveness liveness;
    // 0 while it loads.
    uint64_t checksum = 0;
    // Why it is of no use, as it is now.
    std::string flaw{};
    bool said_farewell = false;
  };
  struct Asked {
    pages::QueryT query{};
    std::optional<Peer> reader{};
    // The last number that was used before it was sent.
    uint64_t sent_after = 0;
    Duration age{};
    std::optional<Delivery> delivery{};
  };

  std::string FlawIn(const pages::ReplyT& reply) const;
  void TakeState(Peer peer, const pages::ReplyT& reply);
  bool IsWell(Peer peer) const;
  void Dispatch();
  void Ping();
  void ThrowIfHopeless(const Asked& asked) const;

  const ReaderClientOptions options_;
  Outbox& outbox_;
  std::vector<KnownReader> readers_;
  std::map<RequestNumber, Asked> asked_;
  // What every request has. Its number counts both pings and queries.
  pages::RequestT request_;
  // That of the first page.
  uint64_t checksum_ = 0;
  Duration since_leaving_{};
};

}  // namespace rowhouse

#endif  // WORKER_READER_READER_CLIENT_H_
