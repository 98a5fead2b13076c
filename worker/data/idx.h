// MNIST's format: two zeros, a type, a number of dimensions, their big-endian sizes, and the
// values.
#ifndef WORKER_DATA_IDX_H_
#define WORKER_DATA_IDX_H_

#include "models/nn/input.h"
#include "ps/base/disk.h"
#include "worker/data/row_cache.h"

namespace rowhouse {

// Adds the images to `rows`, and returns their shape. Throws InputError if either file is damaged
// or of another kind, or if they do not belong together.
InputShape ReadIdx(const Path& images, const Path& labels, RowCache& rows);

// The rows must be pixels of one channel, with classes below 256.
void WriteIdx(Disk& disk, const Path& images, const Path& labels, const InputShape& shape,
              const RowCache& rows);

}  // namespace rowhouse

#endif  // WORKER_DATA_IDX_H_
