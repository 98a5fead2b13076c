#ifndef PS_BASE_TEMPORARY_FILE_H_
#define PS_BASE_TEMPORARY_FILE_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "ps/base/descriptor.h"

namespace rowhouse {

// An unlinked file of rows in TMPDIR, made at the first Append. Throws Error if it fails.
class TemporaryFile {
 public:
  void Append(std::string_view bytes);
  // Any number of threads may read at once.
  void Read(uint64_t offset, std::span<std::byte> bytes) const;

  uint64_t size() const { return size_; }

 private:
  Descriptor file_;
  uint64_t size_ = 0;
};

}  // namespace rowhouse

#endif  // PS_BASE_TEMPORARY_FILE_H_
