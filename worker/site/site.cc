#include "worker/site/site.h"

#include <glog/logging.h>

#include <algorithm>
#include <utility>

#include "ps/wire/job_done.h"

namespace rowhouse {

struct Site::Awaiter : std::suspend_always {
  void await_suspend(std::coroutine_handle<> waiter) const { site.waiter_ = waiter; }

  Site& site;
};

Task Site::Until(std::function<bool()> condition) {
  condition_ = &condition;
  Awaiter driver{{}, *this};
  co_await driver;
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

bool Site::TryCondition() {
  try {
    return (*condition_)();
  } catch (...) {
    FailCondition(std::current_exception());
    return true;
  }
}

void Site::ResumeFromCondition() {
  condition_ = nullptr;
  waiter_.resume();
}

Task InSessions(Site& site, SessionOptions options, std::function<Task(RemoteStore&)> attempt) {
  for (;;) {
    RemoteStore& store = site.Open(options);
    try {
      co_await attempt(store);
      co_return;
    } catch (const JobDoneError&) {
      co_return;
    } catch (const RolledBackError& error) {
      if (!store.standing().durable) throw;
      LOG(INFO) << error.what();
    }
    options.least_generation = store.standing().generation + 1;
    options.startup_timeout = std::min(options.startup_timeout, 2 * options.timeout);
  }
}

void LeaveJob(Site& site, const SessionOptions& options,
              const std::optional<std::string>& failure) {
  if (failure && site.store() == nullptr && !options.servers.empty()) site.Open(options);
  site.Close(failure);
}

}  // namespace rowhouse
