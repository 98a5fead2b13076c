// Where a trainer's or a scheduler's task runs: on sockets, or beside all others in one process.
//
// The task may wait for two things. One is its session with the servers. The other is a state
// machine of its own that talks to other processes, and that goes on doing so while the task
// computes.
#ifndef WORKER_DRIVER_DRIVER_H_
#define WORKER_DRIVER_DRIVER_H_

#include <coroutine>
#include <exception>
#include <functional>
#include <optional>
#include <string>

#include "ps/client/options.h"
#include "ps/wire/transport.h"
#include "worker/store/remote_store.h"

namespace rowhouse {

class StateMachine {
 public:
  virtual ~StateMachine() = default;

  // These never throw.
  virtual void Handle(const Envelope& envelope) = 0;
  virtual void Tick() = 0;
  virtual Duration tick_interval() const = 0;

  // Whether the task's calls to the servers should fail now, as when their round is over.
  virtual bool cancels_calls() const { return false; }
};

class Driver {
 public:
  virtual ~Driver() = default;

  // Drops any earlier session without telling the servers. The store lasts as long as the session.
  virtual RemoteStore& Open(const SessionOptions& options) = 0;
  // Says goodbye, if there is a session.
  virtual void Close(const std::optional<std::string>& failure) = 0;
  // Null without a session.
  virtual RemoteStore* store() = 0;

  // Calls `condition` now, and after each of the machine's messages and ticks, until it holds or
  // throws. Only in there may the task touch the machine.
  Task Until(std::function<bool()> condition);

 protected:
  bool awaits_machine() const { return condition_ != nullptr; }
  // Whether the wait is over.
  bool TryCondition();
  void FailCondition(std::exception_ptr error) { error_ = std::move(error); }
  void ResumeFromCondition();

 private:
  struct Awaiter;

  const std::function<bool()>* condition_ = nullptr;
  std::coroutine_handle<> waiter_;
  std::exception_ptr error_;
};

// Runs `attempt` in one session after another, for as long as the job can roll back. The last
// session is left open.
Task InSessions(Driver& driver, SessionOptions options, std::function<Task(RemoteStore&)> attempt);

// Ends a member's part in a job. The servers hear of a failure even if there was never a session,
// so that nobody waits for it.
void LeaveJob(Driver& driver, const SessionOptions& options,
              const std::optional<std::string>& failure);

}  // namespace rowhouse

#endif  // WORKER_DRIVER_DRIVER_H_
