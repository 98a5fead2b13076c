#ifndef WORKER_READER_READER_H_
#define WORKER_READER_READER_H_

#include <map>
#include <string>

#include "ps/wire/liveness.h"
#include "ps/wire/transport.h"
#include "worker/driver/driver.h"
#include "worker/reader/page_source.h"

namespace rowhouse {

// What a reader and its trainers are each told.
struct ReadingOptions {
  // The settings that decide which rows a trainer gets. They must be the same at both ends.
  Settings terms{};
  Duration timeout = std::chrono::seconds(60);
  Duration startup_timeout = std::chrono::seconds(600);
};

// A reader, as a state machine. It sends only what it is asked for. It answers pings before its
// data are loaded, so that trainers can tell a slow start from a death.
class Reader final : public StateMachine {
 public:
  Reader(ReadingOptions options, uint32_t trainers, Outbox& outbox);

  // The page source has a part for each trainer, and must outlive the reader's use.
  void Open(PageSource& source);
  // Instead, if the data cannot be read. The trainers are told.
  void GiveUp(const std::string& cause);

  // All trainers have left, or are not worth waiting for.
  bool done() const;
  // Once it is done: throws unless the job was completed.
  void ThrowIfFailed() const;

  void Handle(const Envelope& envelope) override;
  void Tick() override { any_trainer_.Tick(tick_interval()); }
  Duration tick_interval() const override { return TickInterval(options_.timeout); }

 private:
  struct Caller {
    Peer peer = 0;
    uint64_t incarnation = 0;
    uint64_t ping = 0;
    bool left = false;
    std::string failure{};
  };

  bool Serves(uint32_t trainer) const { return trainer < trainers_ || trainer == kVisitor; }
  pages::ReplyT ReplyTo(uint32_t trainer, uint64_t incarnation, uint64_t number);
  void SendPage(Peer peer, const pages::RequestT& request);
  void SendState(uint32_t trainer, const Caller& caller);

  const ReadingOptions options_;
  const uint32_t trainers_;
  Outbox& outbox_;
  PageSource* source_ = nullptr;
  std::string failure_;
  // By the trainer's number, with kVisitor last.
  std::map<uint32_t, Caller> callers_;
  uint32_t left_ = 0;
  // Of all trainers: any one of them may be restarted, or in a federated job stay away.
  Liveness any_trainer_{options_.timeout, options_.startup_timeout};
  // One trainer ends well only when all have had their last batch.
  bool completed_ = false;
};

}  // namespace rowhouse

#endif  // WORKER_READER_READER_H_
