#include "worker/driver/driver.h"

#include <glog/logging.h>

#include <algorithm>
#include <utility>

#include "ps/wire/job_errors.h"

namespace rowhouse {

struct Driver::Awaiter : std::suspend_always {
  void await_suspend(std::coroutine_handle<> waiter) const { driver.waiter_ = waiter; }

  Driver& driver;
};

Task Driver::Until(std::function<bool()> condition) {
  condition_ = &condition;
  Awaiter until_resumed{{}, *this};
  co_await until_resumed;
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

bool Driver::TryCondition() {
  try {
    return (*condition_)();
  } catch (...) {
    FailCondition(std::current_exception());
    return true;
  }
}

void Driver::ResumeFromCondition() {
  condition_ = nullptr;
  waiter_.resume();
}

Task InSessions(Driver& driver, SessionOptions options, std::function<Task(RemoteStore&)> attempt) {
  for (;;) {
    RemoteStore& store = driver.Open(options);
    try {
      co_await attempt(store);
      co_return;
    } catch (const JobDoneError&) {
      co_return;
    } catch (const RolledBackError& error) {
      if (!store.state().durable) throw;
      LOG(INFO) << error.what();
    }
    options.least_generation = store.state().generation + 1;
    options.startup_timeout = std::min(options.startup_timeout, 2 * options.timeout);
  }
}

void LeaveJob(Driver& driver, const SessionOptions& options,
              const std::optional<std::string>& failure) {
  if (failure && driver.store() == nullptr && !options.servers.empty()) driver.Open(options);
  driver.Close(failure);
}

}  // namespace rowhouse
