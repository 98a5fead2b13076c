#include "ps/base/interrupt.h"

#include <atomic>
#include <csignal>

namespace rowhouse {
namespace {

std::atomic<int> pending_signal = 0;

}  // namespace

void CatchInterrupts() {
  struct sigaction action {};
  action.sa_handler = [](int signal) { pending_signal = signal; };
  action.sa_flags = SA_RESETHAND;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

int PendingInterrupt() { return pending_signal.load(std::memory_order_relaxed); }

void ThrowIfInterrupted() {
  if (PendingInterrupt() != 0) throw Interrupted();
}

}  // namespace rowhouse
