// JSON Lines: a row is an object on a line of its own, and its fields are the columns.
#ifndef WORKER_DATA_JSON_ROWS_H_
#define WORKER_DATA_JSON_ROWS_H_

#include <memory>

#include "worker/data/line_queue.h"
#include "worker/data/row_source.h"
#include "worker/data/text_format.h"

namespace rowhouse {

// Takes no line. It is true of JSON in other shapes too, so that they are refused as what they are.
bool LooksLikeJson(LineQueue& lines);

// Throws InputError, naming the flag to give, if the fields are unclear. The file must not be
// blank, and `lines` must outlive the result.
std::unique_ptr<RowSource> JsonRows(LineQueue& lines, const TextFormat& format);

}  // namespace rowhouse

#endif  // WORKER_DATA_JSON_ROWS_H_
