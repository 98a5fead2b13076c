// Telling the label and the kind of each column from the first rows of a table.
#ifndef WORKER_DATA_CLICK_RECOGNIZE_H_
#define WORKER_DATA_CLICK_RECOGNIZE_H_

#include <span>
#include <string_view>
#include <vector>

#include "worker/data/click/options.h"
#include "worker/data/csv_reader.h"

namespace rowhouse {

// Each row has a cell for each column. Throws InputError, naming the flag to give, if the label is
// unclear, or if the options name a column that is not there.
void RecognizeColumns(std::span<const Record> rows, const ClickOptions& options,
                      std::vector<Column>& columns);

// Throws InputError unless the options agree with the columns that a model already has.
void CheckKnownColumns(const ClickOptions& options, std::span<const Column> columns);

}  // namespace rowhouse

#endif  // WORKER_DATA_CLICK_RECOGNIZE_H_
