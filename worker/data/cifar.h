// CIFAR-10's binary format: for each image a byte for its label, and then its three planes.
#ifndef WORKER_DATA_CIFAR_H_
#define WORKER_DATA_CIFAR_H_

#include <cstdint>

#include "ps/base/disk.h"
#include "worker/data/row_cache.h"

namespace rowhouse {

// Adds the images, which have kCifarShape, to `rows`, and returns their number. Throws InputError
// if the file is damaged or of another kind.
uint64_t ReadCifar(const Path& file, RowCache& rows);

// The rows must be as ReadCifar gives them.
void WriteCifar(Disk& disk, const Path& file, const RowCache& rows);

}  // namespace rowhouse

#endif  // WORKER_DATA_CIFAR_H_
