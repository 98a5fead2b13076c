#ifndef PS_CLIENT_DEADLINE_H_
#define PS_CLIENT_DEADLINE_H_

#include <algorithm>
#include <utility>

#include "ps/base/clock.h"
#include "ps/base/fail.h"
#include "ps/client/client.h"

namespace rowhouse {

// Ends a client's waits as its WaitOptions say.
class Deadline {
 public:
  explicit Deadline(WaitOptions options) : options_(std::move(options)) {
    if (options_.limit.count() < 0) Fail<InputError>("the limit of a wait must not be negative");
    Restart();
  }

  // The moment at which so much time will have passed, or as good as never.
  static Time After(std::chrono::milliseconds time) {
    constexpr std::chrono::milliseconds kCentury = std::chrono::years(100);
    return SystemClock().Now() + std::clamp(time, {}, kCentury);
  }

  // A wait begins.
  void Restart() {
    if (options_.limit.count() > 0) ends_ = After(options_.limit);
    if (options_.cancelled) asks_ = After(kBetweenQuestions);
  }

  // When Check is next due.
  Time next() const { return std::min(ends_, asks_); }

  // Throws if the wait is to end.
  void Check() {
    const Time now = SystemClock().Now();
    if (now >= ends_)
      Fail<TimeoutError>("the wait passed its limit of {} ms", options_.limit.count());
    if (now < asks_) return;
    asks_ = now + kBetweenQuestions;
    if (options_.cancelled()) throw CancelledError("the wait was cancelled");
  }

 private:
  static constexpr std::chrono::milliseconds kBetweenQuestions{50};

  const WaitOptions options_;
  Time ends_ = Time::max();
  Time asks_ = Time::max();
};

}  // namespace rowhouse

#endif  // PS_CLIENT_DEADLINE_H_
