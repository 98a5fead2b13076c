#include "ps/server/leader_link.h"

#include <utility>

#include "ps/base/error.h"
#include "ps/base/interrupt.h"
#include "ps/log/frame.h"
#include "ps/wire/codec.h"

namespace rowhouse {

LeaderLink::LeaderLink(std::unique_ptr<Transport> transport, std::function<void()> wake)
    : transport_(std::move(transport)),
      wake_(std::move(wake)),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

void LeaderLink::Send(Peer /*to*/, const Message& message) {
  const std::lock_guard lock(mutex_);
  request_ = message;
  sent_.notify_one();
}

std::vector<Message> LeaderLink::Take() {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  return std::exchange(received_, {});
}

bool LeaderLink::has_request() {
  const std::lock_guard lock(mutex_);
  return request_.has_value();
}

void LeaderLink::Run(const std::stop_token& stop) {
  LeaveSignalsToOthers();
  std::unique_lock lock(mutex_);
  while (sent_.wait(lock, stop, [this] { return request_.has_value(); })) {
    const Message request = std::exchange(request_, std::nullopt).value_or(Message());
    lock.unlock();
    try {
      Exchange(request, stop);
      lock.lock();
    } catch (const Error&) {
      lock.lock();
      failure_ = std::current_exception();
      return wake_();
    }
  }
}

// Passes on all that comes, up to the reply to this request or until there is another.
void LeaderLink::Exchange(const Message& request, const std::stop_token& stop) {
  const uint64_t number = DecodeRequest(request).sequence();
  transport_->Send(0, request);
  for (bool answered = false; !answered && !stop.stop_requested() && !has_request();) {
    const std::optional<Envelope> envelope = transport_->Receive(std::chrono::milliseconds(50));
    if (!envelope) continue;
    const Message& message = envelope->message;
    {
      const std::lock_guard lock(mutex_);
      received_.push_back(message);
    }
    wake_();
    answered = !ToFrame(nullptr, message.bytes) && DecodeReply(message).sequence() == number;
  }
}

}  // namespace rowhouse
