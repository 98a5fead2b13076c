// How tables tell of their changes, for a log or a follower.
//
// A change is the record as it has become, and not the push that made it. So replaying one does no
// arithmetic, gives the same bits on any machine and in any release, and may be done twice.
#ifndef PS_TABLE_CHANGE_SINK_H_
#define PS_TABLE_CHANGE_SINK_H_

#include <cstddef>
#include <cstdint>

namespace rowhouse {

class Table;

// The table and kind of some records. They are laid out as those of a Chunk.
struct RecordsTag {
  uint64_t table = 0;
  // A place in Table::journals.
  uint8_t journal = 0;
  bool erased = false;
  // A client has erased the keys, so no later snapshot may have their rows or counts.
  bool purges = false;
  uint32_t partition_keys = 0;
};

class ChangeSink {
 public:
  // Records come in pieces of about this size, or one at a time if they are larger.
  static constexpr size_t kPieceBytes = 1 << 20;

  virtual ~ChangeSink() = default;

  virtual void Declared(const Table& table) = 0;
  virtual void Dropped(uint64_t table) = 0;
  // Its clock or its learning rate has changed.
  virtual void Retimed(const Table& table) = 0;
  // Room for so many bytes, to be filled before the next call.
  virtual char* Records(const RecordsTag& tag, size_t bytes) = 0;
};

}  // namespace rowhouse

#endif  // PS_TABLE_CHANGE_SINK_H_
