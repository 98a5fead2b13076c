// Telling a table's header from its titles and its rows of data.
#ifndef WORKER_DATA_HEADER_ROW_H_
#define WORKER_DATA_HEADER_ROW_H_

#include <cstdint>
#include <span>

#include "worker/data/columns.h"
#include "worker/data/csv_reader.h"
#include "worker/data/text_format.h"

namespace rowhouse {

// How surely a record is the header, by its names: those that the format gives, or those that tag
// and text columns commonly have.
enum class HeaderSigns : uint8_t { kNone, kWeak, kStrong };
HeaderSigns HeaderSignsOf(const Record& record, std::span<const Record> below,
                          const TextFormat& format);

// Whether one of the record's values comes again in its column, in a different record below. Tags
// do; titles and the names of columns do not.
bool SharesAValue(const Record& record, std::span<const Record> below);

// Whether the first row, by its tag that never comes again and its short text, is no row of data.
bool FirstRowStandsOut(const TableSample& table, const Columns& columns);

}  // namespace rowhouse

#endif  // WORKER_DATA_HEADER_ROW_H_
