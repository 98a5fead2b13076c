// A copy of tables that go on changing, taken a piece at a time.
//
// Each piece holds some records as they are at that moment. Whoever also applies the changes
// between the pieces has, after the last, the tables as they are.
#ifndef PS_LOG_LIVE_COPY_H_
#define PS_LOG_LIVE_COPY_H_

#include <cstdint>
#include <optional>

#include "ps/log/frame.h"

namespace rowhouse {

struct CopyCursor {
  // The first table whose id is no lower.
  TableId table = 0;
  uint8_t journal = 0;
  ScanCursor at{};
};

struct CopyPiece {
  // None if there was nothing to tell.
  std::optional<Frame> frame;
  std::optional<CopyCursor> rest;
};

// Without a cursor: the first piece, which declares the tables.
CopyPiece CopyOf(const TableSet& tables, const std::optional<CopyCursor>& from);

}  // namespace rowhouse

#endif  // PS_LOG_LIVE_COPY_H_
