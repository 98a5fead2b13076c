#ifndef TESTS_SUPPORT_RELAY_H_
#define TESTS_SUPPORT_RELAY_H_

#include <atomic>
#include <string>
#include <thread>

#include "ps/base/descriptor.h"

namespace rowhouse {

// Passes TCP connections from one loopback endpoint to another.
class Relay {
 public:
  Relay(const std::string& from, const std::string& to);

  // The connections so far stay open, and carry nothing more: as if their host had vanished.
  void Silence() { silenced_ = accepted_.load(); }

 private:
  void Run(const std::stop_token& stop, const std::string& to);

  Descriptor listener_;
  std::atomic<size_t> accepted_ = 0;
  std::atomic<size_t> silenced_ = 0;
  std::jthread thread_;
};

}  // namespace rowhouse

#endif  // TESTS_SUPPORT_RELAY_H_
