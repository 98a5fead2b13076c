#include "worker/federated/scheduler_client.h"

#include <fmt/format.h>
#include <glog/logging.h>

#include <utility>

#include "ps/base/error.h"
#include "ps/base/fail.h"

namespace rowhouse {

SchedulerClient::SchedulerClient(SchedulerClientOptions options, Outbox& outbox)
    : options_(std::move(options)),
      outbox_(outbox),
      scheduler_(options_.timeout, options_.startup_timeout) {
  status_.trainer = options_.trainer;
  status_.incarnation = options_.incarnation;
}

void SchedulerClient::RequestRole(const std::string& endpoint) {
  status_.requests_role = endpoint;
  SendStatus();
}

std::optional<Settings> SchedulerClient::TakeAssignment() {
  ThrowIfFailed();
  return std::exchange(assignment_, std::nullopt);
}

void SchedulerClient::Register(Registration registration) {
  registration_ = std::move(registration);
  SendStatus();
}

std::optional<Instruction> SchedulerClient::TakeInstruction() {
  if (!instruction_) ThrowIfFailed();
  return std::exchange(instruction_, std::nullopt);
}

void SchedulerClient::SendResult(Result result, double epsilon) {
  status_.epsilon = epsilon;
  if (!instruction_) result_ = std::move(result);
  SendStatus();
}

void SchedulerClient::Leave(const std::string& failure) {
  status_.leaves = true;
  status_.failure = failure;
  scheduler_.Heard();
  SendStatus();
}

bool SchedulerClient::has_left() const {
  return heard_farewell_ || scheduler_.silence() >= 2 * tick_interval();
}

void SchedulerClient::ThrowIfFailed() const {
  if (error_) std::rethrow_exception(error_);
}

void SchedulerClient::SendStatus() {
  status_.registration =
      registration_ && !registered_ ? std::make_unique<Registration>(*registration_) : nullptr;
  status_.result = result_ && result_awaited_ ? std::make_unique<Result>(*result_) : nullptr;
  outbox_.Send(0, Encode(status_));
}

void SchedulerClient::Handle(const Envelope& envelope) {
  std::optional<scheduling::ReplyT> reply = DecodeSchedulersReply(envelope.message);
  if (!reply) {
    error_ = std::make_exception_ptr(InputError(Spell(
        "{} is no scheduler of this version; check $scheduler_endpoint", options_.scheduler)));
    return;
  }
  if (reply->incarnation != options_.incarnation) return;
  heard_farewell_ |= reply->farewell;
  if (status_.leaves) return;
  scheduler_.Heard();
  scheduler_.SetPeersTimeout(reply->timeout_ms);
  if (!reply->refusal.empty()) {
    error_ = std::make_exception_ptr(InputError("scheduler: " + reply->refusal));
    return;
  }
  if (!reply->assignment.empty()) assignment_ = InPairs(reply->assignment);
  const bool restarted = status_.scheduler != 0 && reply->scheduler != status_.scheduler;
  if (restarted) {
    if (registration_) registration_->reconnecting = true;
    status_.heard = 0;
    instruction_.reset();
  }
  status_.scheduler = reply->scheduler;
  registered_ = reply->registered;
  if (reply->instruction && reply->instruction->number > status_.heard) {
    status_.heard = reply->instruction->number;
    instruction_ = std::move(*reply->instruction);
    result_.reset();
  }
  result_awaited_ = reply->awaits != 0;
  if (restarted) SendStatus();
}

void SchedulerClient::Tick() {
  if (!registration_ && status_.requests_role.empty() && !status_.leaves) return;
  if (scheduler_.Tick(tick_interval()) && !scheduler_.ever_heard()) {
    LOG(INFO) << fmt::format("waiting up to {} s for scheduler {}",
                             ToSeconds(options_.startup_timeout), options_.scheduler);
  }
  if (!error_ && scheduler_.dead()) {
    error_ = std::make_exception_ptr(
        TimeoutError(fmt::format("scheduler {} {}", options_.scheduler,
                                 scheduler_.CauseOfDeath(outbox_.ExplainSilence(0)))));
  }
  SendStatus();
}

}  // namespace rowhouse
