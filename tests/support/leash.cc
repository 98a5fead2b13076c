#include "tests/support/leash.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

// The most that Linux lets any user ask for.
constexpr size_t kLongest = 1 << 20;

void Resize(const Descriptor& pipe, size_t bytes) {
  if (fcntl(pipe.get(), F_SETPIPE_SZ, static_cast<int>(bytes)) >= 0) return;
  Fail("cannot give a pipe {} bytes: {}", bytes, LastSystemError());
}

}  // namespace

Leash::Leash(size_t length) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) Fail("cannot make a pipe: {}", LastSystemError());
  read_end_ = Descriptor(ends[0]);
  write_end_ = Descriptor(ends[1]);
  Resize(write_end_, length);
}

std::string Leash::Contents() const {
  const Leash copy(kLongest);
  const ssize_t bytes = tee(read_end_.get(), copy.write_end_.get(), kLongest, SPLICE_F_NONBLOCK);
  if (bytes < 0 && errno == EAGAIN) return "";
  std::string text(bytes > 0 ? bytes : 0, '\0');
  if (read(copy.read_end_.get(), text.data(), text.size()) != bytes) {
    Fail("cannot look into a pipe: {}", LastSystemError());
  }
  return text;
}

bool Leash::taut() const {
  pollfd room{write_end_.get(), POLLOUT, 0};
  return poll(&room, 1, 0) == 0;
}

void Leash::Release() const { Resize(write_end_, kLongest); }

}  // namespace rowhouse
