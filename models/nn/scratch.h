// Working memory that all the computations of a thread share, so that a thousand idle ones hold
// none.
#ifndef MODELS_NN_SCRATCH_H_
#define MODELS_NN_SCRATCH_H_

#include <cstddef>
#include <vector>

#include "ps/base/floats.h"

namespace rowhouse {

// Lends arrays until it is destroyed. A thread's Scratch objects nest: only the newest may lend.
class Scratch {
 public:
  Scratch() : pool_(ThreadPool()), first_(pool_.lent) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { pool_.lent = first_; }

  // Starts on a cache line, and holds whatever was left in it.
  template <typename T = float>
  T* Take(size_t count) {
    return static_cast<T*>(TakeBytes(count * sizeof(T)));
  }

 private:
  struct Pool {
    std::vector<std::vector<std::byte, CacheLineAllocator<std::byte>>> arrays;
    size_t lent = 0;
  };

  static Pool& ThreadPool();
  void* TakeBytes(size_t bytes);

  Pool& pool_;
  size_t first_;
};

}  // namespace rowhouse

#endif  // MODELS_NN_SCRATCH_H_
