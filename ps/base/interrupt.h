// Ctrl-C and SIGTERM as exceptions, so that a stop unwinds: staged files go, and peers are told.
#ifndef PS_BASE_INTERRUPT_H_
#define PS_BASE_INTERRUPT_H_

#include "ps/base/error.h"

namespace rowhouse {

class Interrupted : public Error {
 public:
  Interrupted() : Error("interrupted") {}
};

// From now on SIGINT and SIGTERM are only noted, and end a blocking system call with EINTR. A
// second one ends the process at once. For `main`; a library leaves signals alone.
void CatchInterrupts();

// The signal that was noted, or 0.
int PendingInterrupt();

// Throws Interrupted if a signal was noted. Cheap: every long loop and wait calls it.
void ThrowIfInterrupted();

}  // namespace rowhouse

#endif  // PS_BASE_INTERRUPT_H_
