#include "models/nn/scratch.h"

namespace rowhouse {

Scratch::Pool& Scratch::ThreadPool() {
  thread_local Pool pool;
  return pool;
}

void* Scratch::TakeBytes(size_t bytes) {
  if (pool_.lent == pool_.arrays.size()) pool_.arrays.emplace_back();
  auto& array = pool_.arrays[pool_.lent++];
  if (array.size() < bytes) {
    array.clear();  // or growing would copy it
    array.resize(bytes);
  }
  return array.data();
}

}  // namespace rowhouse
