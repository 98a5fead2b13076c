#include "ps/table/journal.h"

#include <algorithm>
#include <utility>

#include "ps/base/fail.h"

namespace rowhouse {

void Journal::StartCopy(bool whole, Sink sink) {
  whole = whole || !knows_changes_;
  pending_ = std::exchange(dirty_, {});
  if (whole) pending_.assign(slots(), true);
  knows_changes_ = cold() == nullptr;
  sink_ = std::move(sink);
  chunk_.partition_keys = Rewind(whole);
}

bool Journal::CopySome() {
  if (!Walk()) return false;
  Flush();
  sink_ = nullptr;
  pending_.clear();
  return true;
}

void Journal::Stop() {
  knows_changes_ = false;
  sink_ = nullptr;
  pending_.clear();
  used_ = 0;
}

// A small table's only chunk grows by doubling; after a full one, the next is likely to fill too.
void Journal::MakeRoom(size_t bytes) {
  const size_t wanted = std::min(kChunkBytes, 2 * (used_ + bytes));
  if (used_ + bytes > kChunkBytes) Flush();
  chunk_.records.resize(std::max(wanted, bytes));
}

void Journal::Flush() {
  if (used_ == 0) return;
  chunk_.records.resize(std::exchange(used_, 0));
  Send(std::exchange(chunk_, {.partition_keys = chunk_.partition_keys}));
}

const char* Journal::Cut(std::string_view& records, size_t bytes) {
  if (bytes > records.size()) Fail("a chunk ends in the middle of a record");
  return std::exchange(records, records.substr(bytes)).data();
}

}  // namespace rowhouse
