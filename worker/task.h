// Trainers and strategies are state machines without I/O, written as coroutines so that they read
// from top to bottom. A task runs at once, up to the first thing it must wait for; whoever drives
// the transport resumes it. So one thread can run one trainer over sockets, or many in a
// simulation.
//
// GCC 12 destroys a braced temporary twice if it stands in a co_await expression. Name it first.
#ifndef WORKER_TASK_H_
#define WORKER_TASK_H_

#include <coroutine>
#include <exception>
#include <utility>

namespace rowhouse {

// Destroying an unfinished task abandons it, and destroys its variables.
class [[nodiscard]] Task {
 public:
  struct promise_type {
    struct ResumeAwaiter : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) noexcept {
        return self.promise().awaiter;
      }
    };

    Task get_return_object() {
      return Task(std::coroutine_handle<promise_type>::from_promise(*this));
    }
    std::suspend_never initial_suspend() { return {}; }
    ResumeAwaiter final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { error = std::current_exception(); }

    std::coroutine_handle<> awaiter = std::noop_coroutine();
    std::exception_ptr error;
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  ~Task() {
    if (handle_) handle_.destroy();
  }

  bool done() const { return handle_.done(); }
  void ThrowIfFailed() const {
    if (handle_.promise().error) std::rethrow_exception(handle_.promise().error);
  }

  bool await_ready() const { return done(); }
  void await_suspend(std::coroutine_handle<> awaiter) { handle_.promise().awaiter = awaiter; }
  void await_resume() const { ThrowIfFailed(); }

 private:
  explicit Task(std::coroutine_handle<promise_type> handle) : handle_(handle) {}

  std::coroutine_handle<promise_type> handle_;
};

}  // namespace rowhouse

#endif  // WORKER_TASK_H_
