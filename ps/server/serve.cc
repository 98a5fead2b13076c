#include "ps/server/serve.h"

#include <fmt/format.h>
#include <glog/logging.h>

#include "ps/base/interrupt.h"
#include "ps/base/random.h"
#include "ps/server/shard.h"
#include "ps/wire/ticks.h"

namespace rowhouse {
namespace {

class Server {
 public:
  Server(const ShardOptions& options, Transport& transport)
      // Incarnations are never 0, and need room to count up.
      : options_(options),
        shard_(options, UniqueNumber() / 2 + 1, transport),
        pump_(transport, clock_) {}

  void Run(const std::atomic<bool>* stop) {
    while (!shard_.finished()) {
      const bool interrupted = PendingInterrupt() != 0 || Overdue();
      if (interrupted || (stop != nullptr && *stop)) {
        shard_.Stop();
        if (interrupted) throw Interrupted();
        return;
      }
      shard_.busy() ? ShareTime() : static_cast<void>(pump_.Turn(shard_));
      RemarkOnLongWait();
    }
    if (shard_.failure()) throw Error(shard_.failure()->text);
  }

 private:
  // A slice of snapshot work; then requests get as long, if there have been any of late.
  void ShareTime() {
    const Time start = clock_.Now();
    const bool progressed = shard_.Work();
    const Time end = clock_.Now();
    const Duration share = progressed ? end - start : std::chrono::milliseconds(1);
    const Time until = end + (heard_ || !progressed ? share : Duration::zero());
    heard_ = pump_.Turn(shard_, until - end);
    for (Time now = clock_.Now(); now < until; now = clock_.Now())
      heard_ |= pump_.Turn(shard_, until - now);
  }

  // After SIGTERM, a job has one timeout in which to take its snapshot and end.
  bool Overdue() {
    if (!termination_.requested()) return false;
    if (stop_by_ == Time::max()) {
      stop_by_ = clock_.Now() + (shard_.AskJobToStop() ? options_.timeout : Duration::zero());
    }
    return clock_.Now() >= stop_by_ && !shard_.busy();
  }

  void RemarkOnLongWait() {
    if (pump_.last_tick() < remark_at_) return;
    remark_at_ = Time::max();
    if (shard_.failure() || shard_.Awaited().empty()) return;
    LOG(INFO) << fmt::format("waiting up to {} s for {}", ToSeconds(options_.startup_timeout),
                             shard_.Awaited());
  }

  const ShardOptions& options_;
  const Clock& clock_ = SystemClock();
  Shard shard_;
  Pump pump_;
  DeferTermination termination_;
  Time stop_by_ = Time::max();
  Time remark_at_ = clock_.Now() + kNoticeableWait;
  bool heard_ = false;
};

}  // namespace

void Serve(const ShardOptions& options, Transport& transport, const ServeHooks& hooks) {
  Server server(options, transport);
  if (hooks.on_ready) hooks.on_ready();
  server.Run(hooks.stop);
}

}  // namespace rowhouse
