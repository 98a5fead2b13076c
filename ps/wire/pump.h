#ifndef PS_WIRE_PUMP_H_
#define PS_WIRE_PUMP_H_

#include <algorithm>

#include "ps/wire/liveness.h"
#include "ps/wire/transport.h"

namespace rowhouse {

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

#endif  // PS_WIRE_PUMP_H_
