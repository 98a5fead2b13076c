#include "worker/data/click/click_log.h"

#include <algorithm>

#include "worker/data/click/sparse_lines.h"
#include "worker/data/formats.h"

namespace rowhouse {

ClickLog::ClickLog(const std::optional<Path>& path, InputFormat format, ClickUse use,
                   ClickColumns& columns)
    : format_(format), use_(use), columns_(columns) {
  if (path) std::ranges::copy(InputFiles(*path), std::back_inserter(files_));
  if (!path) Open(LineReader::StandardInput());
}

void ClickLog::Open(LineReader file) {
  rows_ = nullptr;
  LineQueue& lines = lines_.emplace(WithJsonArrays(std::move(file), {format_}));
  file_ = lines.name();
  const std::optional<std::string_view> first = LineSample(lines).Next();
  if (!first && !lines.Peek(kMostSampleLines)) return;
  const bool is_json = format_ == InputFormat::kJsonLines ||
                       (format_ == InputFormat::kAuto && first.value_or("").starts_with('{'));
  if (columns_.all.empty() && !is_json && format_ == InputFormat::kAuto) {
    columns_.layout = SparseLayoutOf(lines);
    if (columns_.layout != ClickLayout::kTable)
      columns_.all = {{"label", ColumnKind::kLabel}, {"0", ColumnKind::kSparse}};
  }
  if (columns_.layout != ClickLayout::kTable) {
    rows_ = SparseCells(lines);
  } else {
    rows_ = is_json ? JsonCells(lines, use_, columns_.all)
                    : DelimitedCells(lines, format_, use_, columns_.all);
  }
}

bool ClickLog::Next(CellRow& row) {
  while (!rows_ || !rows_->Next(row)) {
    if (files_.empty()) return false;
    Open(LineReader(files_.front()));
    files_.pop_front();
  }
  return true;
}

}  // namespace rowhouse
