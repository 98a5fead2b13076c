#include "worker/reader/reader.h"

#include <utility>

#include "ps/base/fail.h"
#include "ps/base/interrupt.h"

namespace rowhouse {

Reader::Reader(ReadingOptions options, uint32_t trainers, Outbox& outbox)
    : options_(std::move(options)), trainers_(trainers), outbox_(outbox) {}

void Reader::Open(PageSource& source) {
  source_ = &source;
  for (const auto& [trainer, caller] : callers_) SendState(trainer, caller);
}

void Reader::GiveUp(const std::string& cause) {
  source_ = nullptr;
  failure_ = cause;
  any_trainer_.Heard();
  for (const auto& [trainer, caller] : callers_) SendState(trainer, caller);
}

bool Reader::done() const {
  if (left_ == trainers_) return true;
  if (!failure_.empty()) return any_trainer_.silence() >= 3 * tick_interval();
  return any_trainer_.dead();
}

void Reader::ThrowIfFailed() const {
  if (!failure_.empty()) throw Error(failure_);
  if (completed_) return;
  for (const auto& [trainer, caller] : callers_) {
    if (caller.left) Fail("trainer {} failed: {}", trainer, caller.failure);
  }
  if (callers_.size() == callers_.count(kVisitor)) {
    Fail<TimeoutError>("no trainer came within {} s of the start; check their $reader_endpoints",
                       ToSeconds(options_.startup_timeout));
  }
  Fail<TimeoutError>("trainer {}{} been silent for {} s; see its log", callers_.begin()->first,
                     trainers_ > 1 ? " and all others have" : " has", ToSeconds(options_.timeout));
}

void Reader::Handle(const Envelope& envelope) {
  const std::optional<pages::RequestT> request = DecodeReadersRequest(envelope.message);
  // A peer of another version cannot decode this reply, and so learns of the mismatch.
  if (!request) return SendState(trainers_, {envelope.peer});
  const uint32_t trainer = request->trainer;
  const Caller now{envelope.peer, request->incarnation, request->number, request->leaves,
                   request->failure};
  // The reply's terms show the caller that this reader is for fewer trainers.
  if (!Serves(trainer)) return SendState(trainer, now);
  if (trainer != kVisitor && failure_.empty()) any_trainer_.Heard();
  if (request->query) return SendPage(envelope.peer, *request);
  Caller& caller = callers_[trainer];
  // A ping may be overtaken by the goodbye.
  if (!caller.left || caller.incarnation != now.incarnation) {
    if (trainer != kVisitor) {
      left_ += static_cast<int>(now.left) - static_cast<int>(caller.left);
      completed_ |= now.left && now.failure.empty();
    }
    caller = now;
  }
  SendState(trainer, now);
}

pages::ReplyT Reader::ReplyTo(uint32_t trainer, uint64_t incarnation, uint64_t number) {
  pages::ReplyT reply;
  reply.incarnation = incarnation;
  reply.number = number;
  if (source_ != nullptr && Serves(trainer)) reply.checksum = source_->ChecksumFor(trainer);
  return reply;
}

void Reader::SendPage(Peer peer, const pages::RequestT& request) {
  if (source_ == nullptr) return;
  pages::ReplyT reply = ReplyTo(request.trainer, request.incarnation, request.number);
  try {
    reply.page = std::make_unique<pages::PageT>(source_->PageFor(request.trainer, *request.query));
  } catch (const Interrupted&) {
    return;  // Whoever drives the reader will notice it too.
  } catch (const Error& error) {
    return GiveUp(error.what());
  }
  outbox_.Send(peer, Encode(reply));
}

void Reader::SendState(uint32_t trainer, const Caller& caller) {
  pages::ReplyT reply = ReplyTo(trainer, caller.incarnation, caller.ping);
  reply.terms = InTurn(options_.terms);
  reply.timeout_ms = ToMilliseconds(options_.timeout);
  reply.failure = failure_;
  reply.farewell = caller.left;
  outbox_.Send(caller.peer, Encode(reply));
}

}  // namespace rowhouse
