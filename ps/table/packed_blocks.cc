#include "ps/table/packed_blocks.h"

#include <cstring>

namespace rowhouse {

void PackedBlocks::Replace(void*& block, size_t old_bytes, size_t new_bytes,
                           const std::function<void(void*)>& fill) {
  Run& run = runs_[new_bytes];
  if (run.owners.empty()) {
    run.pages =
        Pages((owners_ + 1) * new_bytes, owners_ == 1 ? Pages::Use::kWholly : Pages::Use::kPartly);
  }
  void* fresh = std::memset(run.pages.as<char>() + run.owners.size() * new_bytes, 0, new_bytes);
  run.owners.push_back(&block);
  bytes_ += new_bytes;
  fill(fresh);
  if (void* old = std::exchange(block, fresh)) Free(old, old_bytes);
}

void PackedBlocks::Free(void* block, size_t bytes) {
  Run& run = runs_.at(bytes);
  const size_t place = (static_cast<char*>(block) - run.pages.as<char>()) / bytes;
  if (place + 1 < run.owners.size()) {
    void** last = run.owners[place] = run.owners.back();
    *last = std::memcpy(block, *last, bytes);
  }
  run.owners.pop_back();
  bytes_ -= bytes;
  if (run.owners.empty()) {
    runs_.erase(bytes);
  } else {
    run.pages.Release(run.owners.size() * bytes, (run.owners.size() + 1) * bytes);
  }
}

}  // namespace rowhouse
