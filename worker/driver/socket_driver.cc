#include "worker/driver/socket_driver.h"

#include <fmt/format.h>
#include <glog/logging.h>

#include <condition_variable>

#include "ps/base/interrupt.h"

namespace rowhouse {

SocketDriver::SocketDriver(StateMachine& machine, Transport& transport)
    : machine_(&machine),
      pump_(std::in_place, transport, SystemClock()),
      attendant_([this](const std::stop_token& stop) { Attend(stop); }) {}

RemoteStore& SocketDriver::Open(const SessionOptions& options) {
  store_.reset();
  startup_timeout_ = options.startup_timeout;
  remark_at_ = SystemClock().Now() + kNoticeableWait;
  return store_.emplace(connection_.emplace(options).session());
}

void SocketDriver::Close(const std::optional<std::string>& failure) {
  if (connection_) connection_->Close(failure);
  store_.reset();
  connection_.reset();
}

void SocketDriver::Run(const Task& task) {
  while (!task.done()) {
    if (awaits_machine()) {
      AwaitMachine();
      ResumeFromCondition();
    } else {
      AwaitServers();
      store_->Resume();
    }
  }
  task.ThrowIfFailed();
}

void SocketDriver::Attend(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  std::condition_variable_any sleeper;
  while (!sleeper.wait_for(lock, stop, machine_->tick_interval() / 2,
                           [&] { return stop.stop_requested(); })) {
    try {
      while (pump_->Turn(*machine_, Duration::zero())) continue;
    } catch (const Error&) {
      transport_error_ = std::current_exception();
    }
  }
}

void SocketDriver::AwaitMachine() {
  const std::lock_guard lock(mutex_);
  try {
    while (!TryCondition()) {
      ThrowIfInterrupted();
      if (transport_error_) std::rethrow_exception(transport_error_);
      pump_->Turn(*machine_);
    }
  } catch (const Error&) {
    FailCondition(std::current_exception());
  }
}

bool SocketDriver::Cancelled() {
  const std::lock_guard lock(mutex_);
  return machine_ != nullptr && machine_->cancels_calls();
}

void SocketDriver::AwaitServers() {
  Session& session = connection_->session();
  const Call& call = store_->awaited();
  for (;;) {
    connection_->Wait(call, SystemClock().Now() + session.tick_interval());
    if (call.done()) return;
    if (Cancelled()) return session.End(std::make_exception_ptr(Error("the round is over")));
    if (SystemClock().Now() < remark_at_) continue;
    remark_at_ = Time::max();
    for (const Endpoint& server : session.Unanswered()) {
      LOG(INFO) << fmt::format("waiting up to {} s for server {}", ToSeconds(startup_timeout_),
                               server.ToString());
    }
  }
}

}  // namespace rowhouse
