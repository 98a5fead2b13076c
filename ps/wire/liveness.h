#ifndef PS_WIRE_LIVENESS_H_
#define PS_WIRE_LIVENESS_H_

#include <algorithm>
#include <string>
#include <string_view>

#include "ps/base/clock.h"

namespace rowhouse {

// After this long, a process says whom it is waiting for.
inline constexpr Duration kNoticeableWait = std::chrono::seconds(5);

// Tells a slow peer from a dead one, at both ends of every protocol.
//
// Silence is counted in the owner's ticks and not by a clock. A process that was suspended or busy
// gets one tick for the whole gap, so it never mistakes its own absence for a peer's silence.
class Liveness {
 public:
  // A peer may take `startup_timeout` to be heard for the first time, and then `timeout`.
  Liveness(Duration timeout, Duration startup_timeout)
      : timeout_(timeout), startup_timeout_(startup_timeout), shorter_timeout_(timeout) {}
  // For a peer that has just been heard.
  explicit Liveness(Duration timeout) : Liveness(timeout, timeout) { Heard(); }

  void Heard() {
    silence_ = {};
    ever_heard_ = true;
  }
  // The peer gives us up after this long, so we must tick, and ping, often enough for that too.
  void SetPeersTimeout(uint32_t milliseconds) {
    shorter_timeout_ = std::min<Duration>(
        timeout_, std::chrono::milliseconds(std::max(milliseconds, uint32_t{100})));
  }

  // Returns true at the one tick with which the silence reaches `mark`.
  bool Tick(Duration elapsed, Duration mark = kNoticeableWait) {
    silence_ += elapsed;
    return silence_ >= mark && silence_ - elapsed < mark;
  }

  bool ever_heard() const { return ever_heard_; }
  Duration silence() const { return silence_; }
  Duration limit() const { return ever_heard_ ? timeout_ : startup_timeout_; }
  bool dead() const { return silence_ > limit(); }
  Duration shorter_timeout() const { return shorter_timeout_; }

  // What to say after a dead peer's name. `if_never_heard` is the transport's guess at the cause.
  std::string CauseOfDeath(std::string_view if_never_heard = "") const;

 private:
  Duration timeout_;
  Duration startup_timeout_;
  Duration shorter_timeout_;
  Duration silence_{};
  bool ever_heard_ = false;
};

inline Duration TickInterval(Duration timeout) {
  return std::min<Duration>(timeout / 8, std::chrono::milliseconds(500));
}

}  // namespace rowhouse

#endif  // PS_WIRE_LIVENESS_H_
