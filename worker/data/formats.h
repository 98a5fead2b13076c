// Telling the formats of text apart.
#ifndef WORKER_DATA_FORMATS_H_
#define WORKER_DATA_FORMATS_H_

#include <memory>

#include "worker/data/line_queue.h"
#include "worker/data/row_source.h"
#include "worker/data/text_format.h"

namespace rowhouse {

// Makes a JSON array of objects read as JSON Lines, unless another format was given.
LineReader WithJsonArrays(LineReader lines, const TextFormat& format);

// The format that was given, or else the one that the first lines show. It stays kAuto for a table,
// whose separator is recognised with its layout. Takes no line.
InputFormat RecognizeFormat(LineQueue& lines, const TextFormat& format);

// The rows of a file whose format has been recognised, or null if it is blank. Throws InputError if
// its columns are unclear. `lines` must outlive the result.
std::unique_ptr<RowSource> OpenRows(LineQueue& lines, const TextFormat& format);

}  // namespace rowhouse

#endif  // WORKER_DATA_FORMATS_H_
