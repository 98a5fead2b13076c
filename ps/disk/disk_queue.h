#ifndef PS_DISK_DISK_QUEUE_H_
#define PS_DISK_DISK_QUEUE_H_

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace rowhouse {

// Tasks that wait for the disk, done in order. Without `background` there is no thread, and they
// are done only by the calls that say so. Destruction finishes them.
class DiskQueue {
 public:
  explicit DiskQueue(bool background);
  ~DiskQueue() { Drain(); }

  // The task holds `bytes` of memory. Once one has thrown, tasks are dropped until TakeFailure.
  void Post(std::function<void()> task, size_t bytes = 0);

  // When it is idle, the caller may touch what its tasks touch.
  bool idle() const;
  bool failed() const;
  size_t bytes() const;
  // Only when idle.
  std::exception_ptr TakeFailure();

  // Without a thread, does a task if there is one. Returns whether it did.
  bool Help();
  // Returns when one more task is done, or there is none.
  void Advance();
  void Drain();

 private:
  struct Task {
    std::function<void()> run;
    size_t bytes;
  };

  void Serve(const std::stop_token& stop);
  void RunFirst(std::unique_lock<std::mutex>& lock);

  mutable std::mutex mutex_;
  std::condition_variable_any posted_;
  std::condition_variable finished_;
  // The one that is running stays first until it is done.
  std::deque<Task> tasks_;
  size_t bytes_ = 0;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace rowhouse

#endif  // PS_DISK_DISK_QUEUE_H_
