#include "ps/base/random.h"

#include <random>

namespace rowhouse {

uint64_t UniqueNumber() {
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>()(device);
}

}  // namespace rowhouse
