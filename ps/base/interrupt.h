// Turns stop signals into exceptions, so that unwinding removes staged files and tells peers.
#ifndef PS_BASE_INTERRUPT_H_
#define PS_BASE_INTERRUPT_H_

#include <stop_token>

#include "ps/base/error.h"

namespace rowhouse {

class Interrupted : public Error {
 public:
  Interrupted() : Error("interrupted") {}
};

// What a signal asked for has failed, such as a last snapshot. Unlike other errors that follow a
// signal, it is not reported as a mere interruption.
class UncleanStop : public Error {
 public:
  using Error::Error;
};

// From now on SIGINT, SIGTERM and SIGHUP are only noted, and end a blocking system call with EINTR.
// A second SIGINT ends the process at once. A SIGHUP that is ignored, as under nohup, stays so.
// For `main`; a library leaves signals alone.
void CatchInterrupts();

// While it exists, a stop request on the token counts as SIGINT, for this thread alone. So one job
// can be cancelled while others in the process go on.
class CancelScope {
 public:
  explicit CancelScope(std::stop_token token);
  CancelScope(const CancelScope&) = delete;
  CancelScope& operator=(const CancelScope&) = delete;
  ~CancelScope();

 private:
  const std::stop_token token_;
  const std::stop_token* const outer_;
};

// The signal that was noted, or 0.
int PendingInterrupt();

// Throws Interrupted if a signal was noted. Cheap: every long loop and wait calls it.
void ThrowIfInterrupted();

// While one exists, SIGTERM is no interrupt but a request, to be met after a snapshot. One that is
// still unmet when the last of them goes becomes an interrupt.
class DeferTermination {
 public:
  DeferTermination();
  DeferTermination(const DeferTermination&) = delete;
  DeferTermination& operator=(const DeferTermination&) = delete;
  ~DeferTermination();

  bool requested() const;
};

// Blocks all signals in a background thread, so that they interrupt the waits of the main one.
void LeaveSignalsToOthers();

}  // namespace rowhouse

#endif  // PS_BASE_INTERRUPT_H_
