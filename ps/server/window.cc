#include "ps/server/window.h"

#include <utility>

namespace rowhouse {

void ServerWindow::Open(Duration timeout) {
  timeout_ = timeout;
  last_turn_ = Time::clock::now();
  open_ = true;
}

bool ServerWindow::Turn() {
  last_turn_.store(Time::clock::now(), std::memory_order_relaxed);
  const uint64_t asked = asked_;
  return std::exchange(taken_up_, asked) != asked;
}

void ServerWindow::HandIn(ServerReport report) {
  const std::lock_guard lock(mutex_);
  report_ = std::move(report);
  answered_ = taken_up_;
  changed_.notify_all();
}

void ServerWindow::Close() {
  const std::lock_guard lock(mutex_);
  open_ = ready = false;
  changed_.notify_all();
}

std::optional<ServerReport> ServerWindow::Look(Duration patience) {
  if (Stall()) return std::nullopt;
  std::unique_lock lock(mutex_);
  const uint64_t own = ++asked_;
  changed_.wait_for(lock, patience, [&] { return answered_ >= own || !open_; });
  return answered_ >= own ? std::optional(report_) : std::nullopt;
}

std::optional<Duration> ServerWindow::Stall() const {
  if (!open_) return std::nullopt;
  const Time now = Time::clock::now();
  const Duration still = now - last_turn_.load();
  return still > timeout_.load() ? std::optional(still) : std::nullopt;
}

}  // namespace rowhouse
