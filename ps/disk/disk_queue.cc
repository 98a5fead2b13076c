#include "ps/disk/disk_queue.h"

#include <utility>

#include "ps/base/interrupt.h"

namespace rowhouse {

DiskQueue::DiskQueue(bool background) {
  if (background) thread_ = std::jthread([this](const std::stop_token& stop) { Serve(stop); });
}

void DiskQueue::Post(std::function<void()> task, size_t bytes) {
  const std::lock_guard lock(mutex_);
  tasks_.push_back({std::move(task), bytes});
  bytes_ += bytes;
  posted_.notify_one();
}

bool DiskQueue::idle() const {
  const std::lock_guard lock(mutex_);
  return tasks_.empty();
}

bool DiskQueue::failed() const {
  const std::lock_guard lock(mutex_);
  return failure_ != nullptr;
}

size_t DiskQueue::bytes() const {
  const std::lock_guard lock(mutex_);
  return bytes_;
}

std::exception_ptr DiskQueue::TakeFailure() {
  const std::lock_guard lock(mutex_);
  return std::exchange(failure_, nullptr);
}

bool DiskQueue::Help() {
  if (thread_.joinable() || idle()) return false;
  Advance();
  return true;
}

void DiskQueue::Advance() {
  std::unique_lock lock(mutex_);
  const size_t tasks = tasks_.size();
  if (tasks == 0) return;
  if (!thread_.joinable()) return RunFirst(lock);
  finished_.wait(lock, [&] { return tasks_.size() < tasks; });
}

void DiskQueue::Drain() {
  while (!idle()) Advance();
}

void DiskQueue::Serve(const std::stop_token& stop) {
  LeaveSignalsToOthers();
  std::unique_lock lock(mutex_);
  while (posted_.wait(lock, stop, [this] { return !tasks_.empty(); })) RunFirst(lock);
}

void DiskQueue::RunFirst(std::unique_lock<std::mutex>& lock) {
  std::function<void()> run = std::move(tasks_.front().run);
  std::exception_ptr failure = failure_;
  lock.unlock();
  try {
    if (!failure) run();
  } catch (...) {
    failure = std::current_exception();
  }
  run = nullptr;
  lock.lock();
  failure_ = std::move(failure);
  bytes_ -= tasks_.front().bytes;
  tasks_.pop_front();
  finished_.notify_one();
}

}  // namespace rowhouse
