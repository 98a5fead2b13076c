// fastText's format: a row is a line, and each of its words that starts with __label__ is a tag.
#ifndef WORKER_DATA_FASTTEXT_ROWS_H_
#define WORKER_DATA_FASTTEXT_ROWS_H_

#include <memory>
#include <string_view>

#include "worker/data/line_queue.h"
#include "worker/data/row_source.h"

namespace rowhouse {

inline constexpr std::string_view kLabelPrefix = "__label__";

// Takes no line.
bool LooksLikeFastText(LineQueue& lines);

// The tags keep their prefix. `lines` must outlive the result.
std::unique_ptr<RowSource> FastTextRows(LineQueue& lines);

std::string_view WithoutLeadingLabels(std::string_view line);

}  // namespace rowhouse

#endif  // WORKER_DATA_FASTTEXT_ROWS_H_
