// The CSV files of one data set as rows of floats, each with its class.
#ifndef WORKER_DATA_NUMBER_TABLE_H_
#define WORKER_DATA_NUMBER_TABLE_H_

#include "models/nn/input.h"
#include "ps/base/disk.h"
#include "worker/data/dataset.h"
#include "worker/data/number_files.h"
#include "worker/data/numbers.h"

namespace rowhouse {

// Sets the rows and, unless all files are blank, the input. Throws InputError if a file is
// malformed, the files differ in their columns, or it is unclear which holds the labels.
void ReadNumberTables(const NumberFiles& files, const NumberOptions& options, Dataset& dataset);

// Writes rows of floats so that they are read back to the bit.
void WriteNumberTable(Disk& disk, const Path& file, const InputShape& shape, const RowCache& rows);

}  // namespace rowhouse

#endif  // WORKER_DATA_NUMBER_TABLE_H_
