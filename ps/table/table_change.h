#ifndef PS_TABLE_TABLE_CHANGE_H_
#define PS_TABLE_TABLE_CHANGE_H_

#include <cstdint>

namespace rowhouse {

// A change to a table as a whole.
struct TableChange {
  enum class Kind : uint8_t { kDrop, kSetRate, kSetStep };

  Kind kind = Kind::kDrop;
  float rate = 0;
  uint64_t step = 0;
};

}  // namespace rowhouse

#endif  // PS_TABLE_TABLE_CHANGE_H_
