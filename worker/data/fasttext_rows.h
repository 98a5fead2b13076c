// fastText's format: a row is a line, and each of its words that starts with __label__ is a tag.
#ifndef WORKER_DATA_FASTTEXT_ROWS_H_
#define WORKER_DATA_FASTTEXT_ROWS_H_

#include <memory>
#include <string_view>

#include "worker/data/line_queue.h"
#include "worker/data/row_source.h"

namespace rowhouse {

inline constexpr std::string_view kLabelPrefix = "__label__";

// If so, the tag has probably run into the next cell of a table.
bool HasTableSeparator(std::string_view tag);

// Takes no line.
bool LooksLikeFastText(LineQueue& lines);

// The tags keep their prefix. `lines` must outlive the result.
std::unique_ptr<RowSource> FastTextRows(LineQueue& lines);

std::string_view WithoutLeadingLabels(std::string_view line);

}  // namespace rowhouse

#endif  // WORKER_DATA_FASTTEXT_ROWS_H_
