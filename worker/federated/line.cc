#include "worker/federated/line.h"

#include <fmt/core.h>
#include <glog/logging.h>

#include <algorithm>
#include <utility>

#include "ps/base/error.h"

namespace rowhouse {

Line::Line(LineOptions options, Outbox& outbox)
    : options_(std::move(options)), outbox_(outbox), heartbeat_timeout_(options_.timeout) {
  status_.trainer = options_.trainer;
  status_.incarnation = options_.incarnation;
}

void Line::Enlist(const std::string& endpoint) {
  status_.enlists = endpoint;
  Speak();
}

std::optional<Settings> Line::TakeAssignment() {
  ThrowIfFailed();
  return std::exchange(assignment_, std::nullopt);
}

void Line::Enrol(Enrolment enrolment) {
  enrolment_ = std::move(enrolment);
  Speak();
}

std::optional<Order> Line::TakeOrder() {
  if (!order_) ThrowIfFailed();
  return std::exchange(order_, std::nullopt);
}

void Line::Give(Answer answer, double epsilon) {
  status_.epsilon = epsilon;
  if (!order_) answer_ = std::move(answer);
  Speak();
}

void Line::Leave(const std::string& failure) {
  status_.leaves = true;
  status_.failure = failure;
  silence_ = {};
  Speak();
}

bool Line::has_left() const { return heard_farewell_ || silence_ >= 2 * tick_interval(); }

void Line::ThrowIfFailed() const {
  if (error_) std::rethrow_exception(error_);
}

void Line::Speak() {
  status_.enrolment = enrolment_ && !enrolled_ ? std::make_unique<Enrolment>(*enrolment_) : nullptr;
  status_.answer = answer_ && answer_awaited_ ? std::make_unique<Answer>(*answer_) : nullptr;
  outbox_.Send(0, Encode(status_));
}

void Line::Handle(const Envelope& envelope) {
  std::optional<letters::ReplyT> reply = DecodeSchedulersReply(envelope.message);
  if (!reply) {
    error_ = std::make_exception_ptr(InputError(fmt::format(
        "{} is no scheduler of this version; check --scheduler_endpoint", options_.scheduler)));
    return;
  }
  if (reply->incarnation != options_.incarnation) return;
  heard_farewell_ |= reply->farewell;
  if (status_.leaves) return;
  silence_ = {};
  heartbeat_timeout_ = std::min<Duration>(
      options_.timeout, std::chrono::milliseconds(std::max(reply->timeout_ms, 100U)));
  if (!reply->refusal.empty()) {
    error_ = std::make_exception_ptr(InputError("scheduler: " + reply->refusal));
    return;
  }
  if (!reply->assignment.empty()) assignment_ = InPairs(reply->assignment);
  const bool restarted = status_.scheduler != 0 && reply->scheduler != status_.scheduler;
  if (restarted) {
    if (enrolment_) enrolment_->veteran = true;
    status_.heard = 0;
    order_.reset();
  }
  status_.scheduler = reply->scheduler;
  enrolled_ = reply->enrolled;
  if (reply->order && reply->order->number > status_.heard) {
    status_.heard = reply->order->number;
    order_ = std::move(*reply->order);
    answer_.reset();
  }
  answer_awaited_ = reply->awaits != 0;
  if (restarted) Speak();
}

void Line::Tick() {
  if (!enrolment_ && status_.enlists.empty() && !status_.leaves) return;
  const bool met = status_.scheduler != 0;
  const Duration before = std::exchange(silence_, silence_ + tick_interval());
  if (!met && before < kNoticeableWait && silence_ >= kNoticeableWait) {
    LOG(INFO) << fmt::format("waiting up to {} s for scheduler {}",
                             ToSeconds(options_.startup_timeout), options_.scheduler);
  }
  if (!error_ && before >= (met ? options_.timeout : options_.startup_timeout)) {
    error_ = std::make_exception_ptr(
        TimeoutError(met ? fmt::format("scheduler {} has been silent for {} s; see its log",
                                       options_.scheduler, ToSeconds(options_.timeout))
                         : fmt::format("scheduler {} did not answer within {} s of the start; {}",
                                       options_.scheduler, ToSeconds(options_.startup_timeout),
                                       outbox_.ExplainSilence(0))));
  }
  Speak();
}

}  // namespace rowhouse
