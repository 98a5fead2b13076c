#include "ps/client/link.h"

#include "ps/base/fail.h"
#include "ps/wire/limits.h"

namespace rowhouse {

Link::Link(const SessionOptions& options, uint32_t shard, Outbox& outbox)
    : options_(options),
      shard_(shard),
      outbox_(outbox),
      server_(options.timeout, options.startup_timeout) {
  Connect();
}

std::string Link::Name() const { return "server " + options_.servers[shard_].ToString(); }

void Link::Connect() {
  Builder builder;
  outbox_.Send(shard_, EncodeRequest(builder, Id(0), wire::CreateConnect(builder)));
}

void Link::StartOver() {
  queue_.push_front({in_flight_.front().call});
  in_flight_.clear();
  bytes_in_flight_ = 0;
  incarnation_ = 0;
  Connect();
}

Message Link::Ping(bool quiet) const {
  Builder builder;
  const uint64_t last_sent = first_in_flight_ + in_flight_.size() - 1;
  return EncodeRequest(builder, Id(last_sent),
                       wire::CreatePing(builder, quiet, first_in_flight_ - 1, last_change_));
}

void Link::Submit(const std::shared_ptr<Call>& call) {
  if (call->Requests(shard_) == 0) return;
  call->Expect(call->Requests(shard_));
  queue_.push_back({call});
  FillWindow();
}

void Link::Open() {
  open_ = true;
  server_.Heard();
  FillWindow();
}

void Link::FillWindow() {
  if (!open_ || incarnation_ == 0) return;
  const size_t window = joined() ? kWindowRequests : 1;
  while (!queue_.empty() && in_flight_.size() < window && bytes_in_flight_ < kWindowBytes) {
    auto& [call, next] = queue_.front();
    RequestId id = Id(first_in_flight_ + in_flight_.size());
    const Call::Changing changing = call->ChangingOf(shard_, next);
    id.change = changing == Call::Changing::kNothing ? 0 : call->number;
    id.ends_change = changing == Call::Changing::kLastPart;
    Call::Request request = call->Encode(shard_, next, id);
    outbox_.Send(shard_, request.message);
    call->bytes_sent += request.message.bytes.size();
    const size_t bytes = request.message.bytes.size() + request.reply_bytes;
    in_flight_.push_back({call, next, std::move(request.message), bytes, call->Changes()});
    bytes_in_flight_ += bytes;
    if (++next == call->Requests(shard_)) queue_.pop_front();
  }
}

void Link::Handle(const wire::Reply& reply, size_t bytes) {
  // A server that could not read a request knows no incarnation to put on its refusal.
  if (reply.incarnation() != incarnation_ && reply.incarnation() != 0) return;
  server_.Heard();
  const wire::Refusal* refusal = reply.body_as_Refusal();
  // A standalone server that was restarted between its ticket and the hello has lost nothing of
  // ours.
  if (refusal != nullptr && refusal->fault() == wire::Fault::RolledBack && !joined() &&
      options_.trainers == 0 && !in_flight_.empty())
    return StartOver();
  // A rendezvous that one shard gave up may have been held on another, so there is no going on.
  if (refusal != nullptr && (refusal->fatal() || refusal->fault() == wire::Fault::Timeout))
    std::rethrow_exception(ErrorOf(*refusal));
  if (const wire::Ticket* ticket = reply.body_as_Ticket()) {
    if (incarnation_ != 0 || awaits_farewell_) return;
    incarnation_ = ticket->incarnation();
    ticket_ = {ticket->durable(), ticket->generation(), ticket->under_way(), ticket->holds_tables(),
               ticket->read_only()};
    server_.SetPeersTimeout(ticket->timeout_ms());
  } else if (const wire::Pong* pong = reply.body_as_Pong()) {
    if (std::exchange(awaits_pong_, false)) Resend(reply.sequence(), *pong);
  } else if (reply.body_as_Farewell() != nullptr) {
    awaits_farewell_ = false;
  } else {
    Complete(reply, bytes);
  }
  FillWindow();
}

std::exception_ptr Link::ErrorOf(const wire::Refusal& refusal) const {
  return ToException({refusal.fault(), Name() + ": " + refusal.text()->str()});
}

void Link::Resend(uint64_t last_sent, const wire::Pong& pong) {
  // What was sent after the ping may simply be on its way, unless it follows a loss.
  const bool request_lost = pong.received() < last_sent;
  uint64_t sequence = first_in_flight_;
  for (const InFlight& request : in_flight_) {
    const bool answer_lost = request.call != nullptr && sequence <= pong.answered();
    if (request.was_refused && request_lost && sequence > pong.received())
      Fail<RolledBackError>(
          "{} was restarted, and might now carry out a call that it had refused; connect again",
          Name());
    if (answer_lost || (request_lost && sequence > pong.received())) {
      outbox_.Send(shard_, request.message);
    }
    ++sequence;
  }
}

void Link::Complete(const wire::Reply& reply, size_t bytes) {
  const uint64_t place = reply.sequence() - first_in_flight_;
  if (place >= in_flight_.size() || in_flight_[place].call == nullptr) return;
  InFlight& request = in_flight_[place];
  std::exception_ptr error;
  if (const wire::Answer* answer = reply.body_as_Answer()) {
    stopping_ |= answer->stopping();
    request.call->Deliver(shard_, request.request, *answer);
  } else if (const wire::Refusal* refusal = reply.body_as_Refusal()) {
    error = ErrorOf(*refusal);
    request.was_refused = true;
  } else {
    Fail("{} sent a reply of an unknown kind", Name());
  }
  request.call->bytes_received += bytes;
  request.call->Complete(1, error);
  request.call = nullptr;
  for (; !in_flight_.empty() && in_flight_.front().call == nullptr; ++first_in_flight_) {
    if (in_flight_.front().changes) last_change_ = first_in_flight_;
    bytes_in_flight_ -= in_flight_.front().bytes;
    in_flight_.pop_front();
  }
}

void Link::Tick(Duration elapsed) {
  if (ticket_ && !open_) return;  // the other links are the ones that wait
  const bool silent = server_.silence() > Duration::zero();
  server_.Tick(elapsed);
  if (server_.dead())
    Fail<TimeoutError>("{} {}", Name(), server_.CauseOfDeath(outbox_.ExplainSilence(shard_)));
  if (!silent) return;
  if (incarnation_ == 0) return Connect();
  awaits_pong_ = true;
  outbox_.Send(shard_, joined() ? Ping(false) : in_flight_.front().message);
}

void Link::Abort(const std::exception_ptr& error) {
  for (const auto& [call, next] : std::exchange(queue_, {})) {
    call->Complete(call->Requests(shard_) - next, error);
  }
  for (const InFlight& request : std::exchange(in_flight_, {})) {
    if (request.call != nullptr) request.call->Complete(1, error);
  }
}

void Link::SayGoodbye(const std::optional<std::string>& failure) {
  // A trainer that fails before it has joined says so too, or the job would wait for it.
  if (incarnation_ == 0 && !(failure && options_.trainers > 0)) return;
  Builder builder;
  const auto goodbye = wire::CreateGoodbyeDirect(builder, failure ? failure->c_str() : nullptr);
  outbox_.Send(shard_, EncodeRequest(builder, Id(0), goodbye));
  awaits_farewell_ = true;
}

}  // namespace rowhouse
