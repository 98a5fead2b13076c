#ifndef TESTS_SUPPORT_LEASH_H_
#define TESTS_SUPPORT_LEASH_H_

#include <cstddef>
#include <string>

#include "ps/base/descriptor.h"

namespace rowhouse {

// A process's stdout, as a pipe that is looked into but never emptied. The process blocks once the
// pipe is full, so however slow a test is, the process cannot end before the test has acted on it.
class Leash {
 public:
  // In bytes: a power of two, and 8 KB at least.
  explicit Leash(size_t length);

  const Descriptor& write_end() const { return write_end_; }
  // All that was written.
  std::string Contents() const;
  // Whether the process is blocked, or within a page of output from that.
  bool taut() const;
  // Makes room for a megabyte in all.
  void Release() const;

 private:
  Descriptor read_end_;
  Descriptor write_end_;
};

}  // namespace rowhouse

#endif  // TESTS_SUPPORT_LEASH_H_
