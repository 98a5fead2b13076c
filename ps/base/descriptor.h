#ifndef PS_BASE_DESCRIPTOR_H_
#define PS_BASE_DESCRIPTOR_H_

#include <unistd.h>

#include <utility>

namespace rowhouse {

// Owns a file descriptor. A negative one means none.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (valid()) close(number_);
  }

  int get() const { return number_; }
  bool valid() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

}  // namespace rowhouse

#endif  // PS_BASE_DESCRIPTOR_H_
