#include "worker/reader/reader_client.h"

#include <glog/logging.h>

#include <algorithm>
#include <utility>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

// After so many ticks of silence another reader is asked, long before this one counts as dead.
constexpr int kSuspiciousTicks = 4;

constexpr std::string_view kOtherData =
    "has other data than this trainer began with; give every reader the same files";

}  // namespace

ReaderClient::ReaderClient(ReaderClientOptions options, Outbox& outbox)
    : options_(std::move(options)),
      outbox_(outbox),
      readers_(options_.readers.size(),
               {Liveness(options_.reading.timeout, options_.reading.startup_timeout)}) {
  request_.trainer = options_.trainer;
  request_.incarnation = options_.incarnation;
  Ping();
}

ReaderClient::RequestNumber ReaderClient::Ask(const pages::QueryT& query) {
  const RequestNumber number = ++request_.number;
  asked_[number].query = query;
  Dispatch();
  return number;
}

std::optional<Delivery> ReaderClient::Take(RequestNumber number) {
  Asked& asked = asked_.at(number);
  if (!asked.delivery) {
    ThrowIfHopeless(asked);
    return std::nullopt;
  }
  Delivery delivery = std::move(*asked.delivery);
  asked_.erase(number);
  if (!delivery.page.refusal.empty())
    Fail<InputError>("reader {}: {}", delivery.reader, delivery.page.refusal);
  return delivery;
}

void ReaderClient::Leave(const std::string& failure) {
  asked_.clear();
  request_.leaves = true;
  request_.failure = failure;
  Ping();
}

bool ReaderClient::has_left() const {
  return since_leaving_ >= 2 * tick_interval() ||
         std::ranges::all_of(readers_, &KnownReader::said_farewell);
}

void ReaderClient::Handle(const Envelope& envelope) {
  std::optional<pages::ReplyT> reply = DecodeReadersReply(envelope.message);
  KnownReader& reader = readers_[envelope.peer];
  if (!reply) {
    reader.flaw = Spell("is no reader of this version; check $reader_endpoints");
  } else if (reply->incarnation != options_.incarnation) {
    return;
  } else if (!reply->page) {
    TakeState(envelope.peer, *reply);
  } else if (reader.flaw.empty() && reply->checksum == reader.checksum &&
             (checksum_ == 0 || reply->checksum == checksum_)) {
    reader.liveness.Heard();
    if (const auto found = asked_.find(reply->number); found != asked_.end()) {
      checksum_ = reply->checksum;
      found->second.delivery = {std::move(*reply->page), options_.readers[envelope.peer]};
    }
  }
  Dispatch();
}

std::string ReaderClient::FlawIn(const pages::ReplyT& reply) const {
  if (!reply.failure.empty()) return "failed: " + reply.failure;
  if (const auto difference = FirstDifference(InPairs(reply.terms), options_.reading.terms)) {
    return fmt::format("has other flags: its {}; give every process the same", *difference);
  }
  return checksum_ != 0 && reply.checksum != 0 && reply.checksum != checksum_
             ? std::string(kOtherData)
             : "";
}

void ReaderClient::TakeState(Peer peer, const pages::ReplyT& reply) {
  KnownReader& reader = readers_[peer];
  const std::string flaw = FlawIn(reply);
  LOG_IF(WARNING, !flaw.empty() && flaw != reader.flaw && readers_.size() > 1)
      << fmt::format("reader {} {}", options_.readers[peer], flaw);
  reader = {reader.liveness, reply.checksum, flaw, reader.said_farewell || reply.farewell};
  reader.liveness.Heard();
  reader.liveness.SetPeersTimeout(reply.timeout_ms);
  // A reader answers in order, so what was asked before that ping is lost. A slow one is not asked
  // twice.
  for (auto& [number, asked] : asked_) {
    if (asked.reader == peer && asked.sent_after < reply.number) asked.reader.reset();
  }
}

bool ReaderClient::IsWell(Peer peer) const {
  const KnownReader& reader = readers_[peer];
  return reader.flaw.empty() && reader.checksum != 0 &&
         (checksum_ == 0 || reader.checksum == checksum_) &&
         reader.liveness.silence() < kSuspiciousTicks * tick_interval();
}

void ReaderClient::Dispatch() {
  for (auto& [number, asked] : asked_) {
    if (asked.delivery || (asked.reader && IsWell(*asked.reader))) continue;
    for (size_t step = 0; step < readers_.size(); ++step) {
      const Peer peer = (options_.trainer + step) % readers_.size();
      if (!IsWell(peer)) continue;
      asked.reader = peer;
      asked.sent_after = request_.number;
      pages::RequestT request = request_;
      request.number = number;
      request.query = std::make_unique<pages::QueryT>(asked.query);
      outbox_.Send(peer, Encode(request));
      break;
    }
  }
}

void ReaderClient::Ping() {
  ++request_.number;
  const Message ping = Encode(request_);
  for (Peer peer = 0; peer < readers_.size(); ++peer) {
    if (!readers_[peer].said_farewell) outbox_.Send(peer, ping);
  }
}

Duration ReaderClient::tick_interval() const {
  Duration shortest = options_.reading.timeout;
  for (const KnownReader& reader : readers_)
    shortest = std::min(shortest, reader.liveness.shorter_timeout());
  return TickInterval(shortest);
}

void ReaderClient::Tick() {
  const Duration tick = tick_interval();
  if (request_.leaves) since_leaving_ += tick;
  for (auto& [number, asked] : asked_) asked.age += tick;
  for (Peer peer = 0; peer < readers_.size(); ++peer) {
    KnownReader& reader = readers_[peer];
    const bool met = reader.liveness.ever_heard();
    const bool remarkable =
        reader.liveness.Tick(tick, met ? kSuspiciousTicks * tick : kNoticeableWait);
    LOG_IF(WARNING, remarkable && reader.flaw.empty()) << fmt::format(
        "reader {} {}", options_.readers[peer], met ? "has fallen silent" : "has not answered yet");
  }
  Dispatch();
  Ping();
}

void ReaderClient::ThrowIfHopeless(const Asked& asked) const {
  const Duration timeout = options_.reading.timeout;
  const Duration startup_timeout = options_.reading.startup_timeout;
  const bool overdue = asked.age > startup_timeout + timeout;
  // Once rows have come, the job has started, and no reader is given the time for a start.
  const auto is_lost = [&](const KnownReader& reader) {
    return !reader.flaw.empty() || reader.liveness.dead() ||
           (checksum_ != 0 && reader.liveness.silence() > timeout);
  };
  if (!overdue && !std::ranges::all_of(readers_, is_lost)) return;
  std::string causes;
  bool any_flaw = false;
  for (Peer peer = 0; peer < readers_.size(); ++peer) {
    const KnownReader& reader = readers_[peer];
    any_flaw |= !reader.flaw.empty();
    causes += fmt::format("{}reader {} ", peer == 0 ? "" : ", and ", options_.readers[peer]);
    if (!reader.flaw.empty()) {
      causes += reader.flaw;
    } else if (!is_lost(reader)) {
      causes +=
          Spell("has sent no rows in {} s; if it is still loading, raise $startup_timeout_secs",
                ToSeconds(startup_timeout + timeout));
    } else {
      causes += reader.liveness.CauseOfDeath(outbox_.ExplainSilence(peer));
    }
  }
  if (any_flaw) throw InputError(causes);
  throw TimeoutError(causes);
}

}  // namespace rowhouse
