// A split data set as a folder for each client. docs/federated.md has the layout.
#ifndef WORKER_DATA_PARTITION_FILES_H_
#define WORKER_DATA_PARTITION_FILES_H_

#include <span>
#include <string_view>

#include "ps/base/disk.h"
#include "worker/data/dataset.h"

namespace rowhouse {

// Throws InputError unless `out` is new, empty, or holds only what WritePartition left there.
void CheckPartitionFolder(const Path& out);

// Writes the parts, the data set's test rows and vocabulary, and an SVG picture. The folder is
// checked as above, and replaced whole or not at all.
void WritePartition(const Dataset& dataset, std::span<const RowCache> parts,
                    std::string_view picture, const Path& out, Disk& disk);

}  // namespace rowhouse

#endif  // WORKER_DATA_PARTITION_FILES_H_
