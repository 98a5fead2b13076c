#include "ps/base/interrupt.h"

#include <atomic>
#include <csignal>
#include <utility>

namespace rowhouse {
namespace {

std::atomic<int> pending_signal = 0;
std::atomic<bool> terminated = false;
std::atomic<int> deferrals = 0;
thread_local const std::stop_token* cancel_token = nullptr;

void Catch(int signal, int flags) {
  struct sigaction action {};
  action.sa_handler = [](int caught) {
    if (caught == SIGTERM) {
      terminated = true;
    } else {
      pending_signal = caught;
    }
  };
  action.sa_flags = flags;
  sigaction(signal, &action, nullptr);
}

bool IsIgnored(int signal) {
  struct sigaction action {};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

}  // namespace

void CatchInterrupts() {
  Catch(SIGINT, static_cast<int>(SA_RESETHAND));
  // These two keep their handler: one request may arrive twice, by way of the process group and
  // from a parent.
  Catch(SIGTERM, 0);
  if (!IsIgnored(SIGHUP)) Catch(SIGHUP, 0);
}

CancelScope::CancelScope(std::stop_token token)
    : token_(std::move(token)), outer_(std::exchange(cancel_token, &token_)) {}
CancelScope::~CancelScope() { cancel_token = outer_; }

int PendingInterrupt() {
  if (cancel_token != nullptr && cancel_token->stop_requested()) return SIGINT;
  if (pending_signal != 0) return pending_signal;
  return terminated && deferrals == 0 ? SIGTERM : 0;
}

DeferTermination::DeferTermination() { ++deferrals; }
DeferTermination::~DeferTermination() { --deferrals; }
bool DeferTermination::requested() const { return terminated; }

void ThrowIfInterrupted() {
  if (PendingInterrupt() != 0) throw Interrupted();
}

void LeaveSignalsToOthers() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
}

}  // namespace rowhouse
