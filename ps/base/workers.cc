#include "ps/base/workers.h"

namespace rowhouse {

Workers::Workers(size_t threads) {
  for (size_t index = 1; index < threads; ++index) {
    helpers_.emplace_back([=, this](const std::stop_token& stop) { Help(stop, {index, threads}); });
  }
}

void Workers::Run(size_t floats, const std::function<void(Share)>& work) {
  constexpr size_t kLeastSharedFloats = 1 << 15;
  if (helpers_.empty() || floats < kLeastSharedFloats) return work({});
  std::unique_lock lock(mutex_);
  work_ = &work;
  busy_ = helpers_.size();
  ++round_;
  lock.unlock();
  started_.notify_all();
  work({0, size()});
  lock.lock();
  finished_.wait(lock, [this] { return busy_ == 0; });
}

void Workers::RunOnAll(const std::function<void(Share)>& work) {
  std::exception_ptr first;
  Run(SIZE_MAX, [&](Share share) {
    try {
      work(share);
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (!first) first = std::current_exception();
    }
  });
  if (first) std::rethrow_exception(first);
}

void Workers::Help(const std::stop_token& stop, Share share) {
  std::unique_lock lock(mutex_);
  for (uint64_t done = 0; started_.wait(lock, stop, [&] { return round_ > done; }); ++done) {
    lock.unlock();
    (*work_)(share);
    lock.lock();
    if (--busy_ == 0) finished_.notify_one();
  }
}

}  // namespace rowhouse
