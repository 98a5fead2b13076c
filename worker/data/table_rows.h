// CSV and TSV: a row is a record below the titles and the header.
#ifndef WORKER_DATA_TABLE_ROWS_H_
#define WORKER_DATA_TABLE_ROWS_H_

#include <memory>

#include "worker/data/line_queue.h"
#include "worker/data/row_source.h"
#include "worker/data/text_format.h"

namespace rowhouse {

// Null if the file has nothing but separators. Throws as RecognizeTable does. `lines` must outlive
// the result.
std::unique_ptr<RowSource> TableRows(LineQueue& lines, const TextFormat& format);

}  // namespace rowhouse

#endif  // WORKER_DATA_TABLE_ROWS_H_
