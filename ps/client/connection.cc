#include "ps/client/connection.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "ps/base/interrupt.h"
#include "ps/wire/sharing_transport.h"
#include "ps/wire/zmq_transport.h"

namespace rowhouse {
namespace {

std::unique_ptr<Transport> DialFor(const SessionOptions& options) {
  std::unique_ptr<Transport> sockets = Dial(options.servers, options.keys, options.timeout);
  if (!options.shared_memory) return sockets;
  return OfferSharedMemory(std::move(sockets), options.servers.size());
}

}  // namespace

Connection::Connection(const SessionOptions& options)
    : servers_(options.servers),
      keys_(options.keys),
      transport_(DialFor(options)),
      session_(options, *transport_),
      pump_(*transport_, SystemClock()) {}

void Connection::Wait(const Call& call, Time until) {
  for (bool may_have_more = true; !call.done() && may_have_more;) {
    if (PendingInterrupt() != 0) return session_.End(std::make_exception_ptr(Interrupted()));
    try {
      const Duration left = std::max(until - SystemClock().Now(), Duration::zero());
      may_have_more = pump_.Turn(session_, left) || left > Duration::zero();
    } catch (const InputError&) {
      return session_.End(std::current_exception());
    }
    if (!heartbeats_.joinable() && session_.joined()) StartHeartbeats();
  }
}

void Connection::StartHeartbeats() {
  heartbeats_ = std::jthread([outbox = DialOneWay(servers_, keys_, session_.timeout()),
                              beats = session_.Heartbeats(),
                              interval = session_.timeout() / 4](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    while (!sleeper.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
      for (size_t shard = 0; shard < beats.size(); ++shard) outbox->Send(shard, beats[shard]);
    }
  });
}

void Connection::Close(const std::optional<std::string>& failure) {
  using std::chrono::milliseconds;
  // After a failure, some server may well be dead.
  constexpr milliseconds kGrace(200);
  milliseconds patience = kGrace;
  // A goodbye that needs a connection first takes several round trips. If it is lost, the job waits
  // for this trainer to the end of its startup timeout.
  if (!session_.ended() && !session_.joined()) patience = milliseconds(1000);
  if (!session_.ended() && !failure) patience = milliseconds(2000);
  session_.Leave(failure);
  Time deadline = SystemClock().Now() + patience;
  while (session_.awaits_farewell() && SystemClock().Now() < deadline) {
    try {
      const auto reply = transport_->Receive(kGrace / 10);
      if (!reply) continue;
      session_.Handle(*reply);
      // That server exits on hearing of the failure, so wait only briefly for the others: this
      // process has yet to report the cause.
      if (failure) deadline = std::min(deadline, SystemClock().Now() + kGrace);
    } catch (const InputError&) {
      break;  // A server that refuses the keys says no farewell.
    }
  }
  heartbeats_ = {};
}

}  // namespace rowhouse
