#include "ps/table/dense_journal.h"

#include <algorithm>
#include <cstring>

#include "ps/base/bytes.h"
#include "ps/base/fail.h"
#include "ps/table/update.h"

namespace rowhouse {

constexpr uint64_t kRunBytes = 16 << 10;

DenseJournal::DenseJournal(const TableSpec& spec, RowRange block, char* weights, char* states)
    : block_(block),
      planes_{{{weights, spec.width * sizeof(float)}, {states, StateFloats(spec) * sizeof(float)}}},
      row_bytes_(planes_[0].row_bytes + planes_[1].row_bytes),
      run_rows_(std::max<uint64_t>(1, kRunBytes / row_bytes_)) {}

void DenseJournal::WillChange(RowRange rows) {
  if (!watching() || rows.count == 0) return;
  const uint64_t first = rows.first - block_.first;
  for (size_t run = first / run_rows_; run * run_rows_ < first + rows.count; ++run) {
    CopyIfPending(run);
    SetDirty(run, true);
  }
}

uint32_t DenseJournal::Rewind(bool /*whole*/) {
  next_run_ = 0;
  return 0;
}

bool DenseJournal::Walk() {
  for (size_t bytes = 0; bytes < kChunkBytes && next_run_ < slots(); ++next_run_) {
    bytes += CopyIfPending(next_run_);
  }
  return next_run_ == slots();
}

size_t DenseJournal::CopyIfPending(size_t run) {
  if (!TakePending(run)) return 0;
  const uint64_t offset = run * run_rows_;
  const RowRange rows{block_.first + offset, std::min(run_rows_, block_.count - offset)};
  const size_t bytes = sizeof rows + rows.count * row_bytes_;
  WriteRecord(rows, Append(bytes));
  return bytes;
}

void DenseJournal::WriteRecord(RowRange rows, char* record) const {
  std::memcpy(record, &rows, sizeof rows);
  record += sizeof rows;
  for (const auto [data, row_bytes] : planes_) {
    record =
        std::copy_n(data + (rows.first - block_.first) * row_bytes, rows.count * row_bytes, record);
  }
}

uint64_t DenseJournal::Tell(uint64_t table, RowRange rows, ChangeSink& sink) const {
  rows.count = std::min(rows.count, ChangeSink::kPieceBytes / row_bytes_ + 1);
  if (rows.count > 0)
    WriteRecord(rows, sink.Records({table}, sizeof rows + rows.count * row_bytes_));
  return rows.count;
}

void DenseJournal::Replay(std::string_view records) {
  while (!records.empty()) {
    const auto rows = FromBytes<RowRange>(Cut(records, sizeof(RowRange)));
    if (rows.count > records.size()) Fail("a chunk has a run of {} rows", rows.count);
    const uint64_t first = std::max(rows.first, block_.first);
    const uint64_t end = std::min(rows.first + rows.count, block_.first + block_.count);
    if (first < end) WillChange({first, end - first});
    for (const auto [data, row_bytes] : planes_) {
      const char* saved = Cut(records, rows.count * row_bytes);
      if (first >= end) continue;
      std::copy_n(saved + (first - rows.first) * row_bytes, (end - first) * row_bytes,
                  data + (first - block_.first) * row_bytes);
    }
  }
}

}  // namespace rowhouse
