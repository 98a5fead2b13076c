// Time goes into the state machines as ticks. A process that was suspended or busy gets one tick
// for the whole gap, so it never mistakes its own absence for a peer's silence.
#ifndef PS_WIRE_TICKS_H_
#define PS_WIRE_TICKS_H_

#include <algorithm>

#include "ps/base/clock.h"
#include "ps/wire/transport.h"

namespace rowhouse {

// After this long, a process says whom it is waiting for.
inline constexpr Duration kNoticeableWait = std::chrono::seconds(5);

inline Duration TickInterval(Duration timeout) {
  return std::min<Duration>(timeout / 8, std::chrono::milliseconds(500));
}

// Feeds a state machine, which has Handle(envelope), Tick() and tick_interval().
class Pump {
 public:
  Pump(Transport& transport, const Clock& clock)
      : transport_(transport), clock_(clock), last_tick_(clock.Now()) {}

  // Gives it one message or one tick, sleeping until either is due, but no longer than `patience`.
  // Returns whether there was either.
  template <typename StateMachine>
  bool Turn(StateMachine& machine, Duration patience = Duration::max()) {
    const Time now = clock_.Now();
    const Time next_tick = last_tick_ + machine.tick_interval();
    if (now >= next_tick) {
      last_tick_ = now;
      machine.Tick();
      return true;
    }
    const std::optional<Envelope> envelope =
        transport_.Receive(std::min(patience, next_tick - now));
    if (envelope) machine.Handle(*envelope);
    return envelope.has_value();
  }

  Time last_tick() const { return last_tick_; }

 private:
  Transport& transport_;
  const Clock& clock_;
  Time last_tick_;
};

}  // namespace rowhouse

#endif  // PS_WIRE_TICKS_H_
