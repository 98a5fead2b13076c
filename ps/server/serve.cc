#include "ps/server/serve.h"

#include <fmt/format.h>
#include <glog/logging.h>

#include <algorithm>

#include "ps/base/interrupt.h"
#include "ps/base/random.h"
#include "ps/server/follower.h"
#include "ps/server/leader_link.h"
#include "ps/server/shard.h"
#include "ps/server/window.h"
#include "ps/wire/counting_transport.h"
#include "ps/wire/pump.h"
#include "ps/wire/sharing_transport.h"

namespace rowhouse {
namespace {

class Server {
 public:
  Server(const ShardOptions& options, Transport& transport, const ServeHooks& hooks)
      : wake_(options.tier.enabled() || hooks.dial_leader ? NewWake(transport) : nullptr),
        link_(hooks.dial_leader ? std::make_unique<LeaderLink>(hooks.dial_leader(), wake_)
                                : nullptr),
        options_(Connected(options)),
        hooks_(hooks),
        sharing_(AnswerSharedMemory(transport, options.shared_memory)),
        transport_(*sharing_, bytes_),
        // Incarnations are never 0, and need room to count up.
        shard_(options_, UniqueNumber() / 2 + 1, transport_,
               [this](ServerReport& report) { Complete(report); }),
        pump_(transport_, clock_) {}
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() { CloseWindow(); }

  void Run() {
    if (hooks_.window != nullptr) hooks_.window->Open(options_.timeout);
    if (hooks_.on_ready) hooks_.on_ready();
    while (!shard_.finished()) {
      const bool interrupted = PendingInterrupt() != 0 || Overdue();
      if (interrupted || (hooks_.stop != nullptr && *hooks_.stop)) {
        CloseWindow();  // The last snapshot may take as long as it needs.
        shard_.Commit();
        SeeFollowersOff();
        shard_.Stop();
        if (interrupted) throw Interrupted();
        return;
      }
      if (hooks_.window != nullptr) hooks_.window->ready = shard_.ready();
      shard_.busy() ? ShareTime() : static_cast<void>(Turn());
      RemarkOnLongWait();
      if (hooks_.window != nullptr && hooks_.window->Turn()) hooks_.window->HandIn(shard_.Report());
    }
    if (shard_.failure()) throw Error(shard_.failure()->text);
    SeeFollowersOff();
  }

  // For the pump: the shard, with its requests timed.
  void Handle(const Envelope& envelope) {
    const uint64_t earlier = shard_.requests();
    const Time start = clock_.Now();
    shard_.Handle(envelope);
    if (shard_.requests() != earlier) requests_.Add(clock_.Now() - start);
  }
  void Tick() { shard_.Tick(); }
  Duration tick_interval() const { return shard_.tick_interval(); }

 private:
  // Empty if the transport cannot be woken.
  std::function<void()> NewWake(Transport& transport) {
    const std::function<void()> waker = transport.NewWaker();
    if (!waker) return nullptr;
    return [this, waker] {
      woken_ = true;
      waker();
    };
  }

  ShardOptions Connected(ShardOptions options) const {
    options.tier.wake = wake_;
    options.leader.link = link_.get();
    return options;
  }

  // As Pump::Turn, with what follows from it.
  bool Turn(Duration patience = Duration::max()) {
    constexpr int kMostInACommit = 64;
    if (link_ != nullptr) patience = std::min(patience, Follow());
    const bool heard = pump_.Turn(*this, shard_.is_commit_due() ? Duration::zero() : patience);
    if (woken_.exchange(false)) shard_.Resume();
    if (!shard_.is_commit_due()) return heard;
    for (int more = 0; more < kMostInACommit && pump_.Turn(*this, Duration::zero());) ++more;
    shard_.Commit();
    return heard;
  }

  // Returns how long the follower can wait.
  Duration Follow() {
    Follower* follower = shard_.follower();
    if (follower == nullptr) return Duration::max();
    for (const Message& message : link_->Take()) follower->Handle(message, clock_.Now());
    const Time now = clock_.Now();
    return follower->Poll(now) - now;
  }

  // Answers followers before the server exits, so that they get the last changes. It returns once
  // none has been behind for a while.
  void SeeFollowersOff() {
    constexpr Duration kQuiet = std::chrono::milliseconds(200);
    if (shard_.executor().log().followers() == 0) return;
    const Time latest = clock_.Now() + std::chrono::seconds(2);
    for (Time until = clock_.Now() + kQuiet, now; (now = clock_.Now()) < until;) {
      const std::optional<Envelope> envelope = transport_.Receive(until - now);
      if (envelope && !shard_.HandleFollower(*envelope)) until = std::min(latest, now + kQuiet);
    }
  }

  // A slice of snapshot work; then requests get as long, if there have been any of late.
  void ShareTime() {
    const Time start = clock_.Now();
    const bool progressed = shard_.Work();
    const Time end = clock_.Now();
    const Duration share = progressed ? end - start : std::chrono::milliseconds(1);
    const Time until = end + (heard_ || !progressed ? share : Duration::zero());
    heard_ = Turn(until - end);
    for (Time now = clock_.Now(); now < until; now = clock_.Now()) heard_ |= Turn(until - now);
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

  void Complete(ServerReport& report) const {
    report.uptime = clock_.Now() - start_;
    report.received_bytes = bytes_.received;
    report.sent_bytes = bytes_.sent;
    report.requests = requests_;
    if (shard_.follower() != nullptr) report.lag = shard_.follower()->lag(clock_.Now());
    if (options_.snapshots.enabled())
      report.snapshot = FindNewestSnapshot(options_.snapshots.storage.folder);
  }

  void CloseWindow() const {
    if (hooks_.window != nullptr) hooks_.window->Close();
  }

  std::atomic<bool> woken_ = false;
  const std::function<void()> wake_;
  const std::unique_ptr<LeaderLink> link_;
  const ShardOptions options_;
  const ServeHooks& hooks_;
  const Clock& clock_ = SystemClock();
  const Time start_ = clock_.Now();
  ByteCounts bytes_;
  Histogram requests_;
  const std::unique_ptr<Transport> sharing_;
  CountingTransport transport_;
  Shard shard_;
  Pump pump_;
  DeferTermination termination_;
  Time stop_by_ = Time::max();
  Time remark_at_ = clock_.Now() + kNoticeableWait;
  bool heard_ = false;
};

}  // namespace

void Serve(const ShardOptions& options, Transport& transport, const ServeHooks& hooks) {
  Server(options, transport, hooks).Run();
}

}  // namespace rowhouse
