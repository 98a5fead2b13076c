#ifndef PS_BASE_WORKERS_H_
#define PS_BASE_WORKERS_H_

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace rowhouse {

// One thread's part of a piece of work.
struct Share {
  size_t index = 0;
  size_t count = 1;

  // Its part of [0, size).
  size_t Begin(size_t size) const { return size * index / count; }
  size_t End(size_t size) const { return size * (index + 1) / count; }
};

// Threads that share one piece of work at a time with their caller, and sleep in between.
class Workers {
 public:
  // `threads` counts the caller.
  explicit Workers(size_t threads = 1);

  // Returns when all shares are done. `floats` says how much work there is: a little is not worth
  // waking anyone, and is done as one share. The work must not throw.
  void Run(size_t floats, const std::function<void(Share)>& work);

  // Gives every thread a share, and then throws what the first of them threw.
  void RunOnAll(const std::function<void(Share)>& work);

  size_t size() const { return helpers_.size() + 1; }

 private:
  void Help(const std::stop_token& stop, Share share);

  std::mutex mutex_;
  std::condition_variable_any started_;
  std::condition_variable finished_;
  const std::function<void(Share)>* work_ = nullptr;
  uint64_t round_ = 0;
  size_t busy_ = 0;
  std::vector<std::jthread> helpers_;
};

}  // namespace rowhouse

#endif  // PS_BASE_WORKERS_H_
