// fastText's format: a row is a line, and each of its words that starts with __label__ is a tag.
#ifndef WORKER_DATA_FASTTEXT_ROWS_H_
#define WORKER_DATA_FASTTEXT_ROWS_H_

#include <memory>
#include <string>
#include <string_view>

#include "worker/data/line_queue.h"
#include "worker/data/row_source.h"
#include "worker/data/text_format.h"

namespace rowhouse {

// If so, the tag has probably run into the next cell of a table.
bool HasTableSeparator(std::string_view tag);

// Takes no line.
bool LooksLikeFastText(LineQueue& lines);

// Whether each line's one label runs into its text through a comma, as the cells of a table do.
bool LabelsAreCells(LineQueue& lines);

// Whether most lines have a word that starts with #.
bool HasHashtags(LineQueue& lines);

// For lines that could not be read: the flag that would, if they look like `text #tag` or like
// `TAG text`. Otherwise it is empty.
std::string HintAtLayout(LineQueue& lines);

// For the formats kFastText and kTagFirst. `lines` must outlive the result.
std::unique_ptr<RowSource> FastTextRows(LineQueue& lines, const TextFormat& format);

std::string_view WithoutLeadingLabels(std::string_view line);

}  // namespace rowhouse

#endif  // WORKER_DATA_FASTTEXT_ROWS_H_
