#ifndef PS_WIRE_CONTEXT_THREAD_H_
#define PS_WIRE_CONTEXT_THREAD_H_

#include <functional>
#include <thread>
#include <utility>
#include <zmq.hpp>

namespace rowhouse {

// Calls `turn`, which blocks on sockets of the context, again and again on a thread of its own.
// Destruction wakes it by shutting the context down: all its sockets can then only be closed.
class ContextThread {
 public:
  ContextThread(zmq::context_t& context, std::function<void()> turn)
      : context_(context), thread_([turn = std::move(turn)](const std::stop_token& stop) {
          while (!stop.stop_requested()) {
            try {
              turn();
            } catch (const zmq::error_t&) {
              continue;  // A signal, a passing lack of descriptors, or the shutdown.
            }
          }
        }) {}

  ~ContextThread() {
    thread_.request_stop();
    context_.shutdown();
  }

 private:
  zmq::context_t& context_;
  std::jthread thread_;
};

}  // namespace rowhouse

#endif  // PS_WIRE_CONTEXT_THREAD_H_
