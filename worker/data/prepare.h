#ifndef WORKER_DATA_PREPARE_H_
#define WORKER_DATA_PREPARE_H_

#include "ps/base/disk.h"
#include "worker/data/dataset.h"

namespace rowhouse {

// Writes labelled text as id files, vocab files and names in the folder `out`, and returns what it
// wrote. It replaces the files of an earlier call, and throws InputError rather than replace any
// other. After a failure the folder is as it was, or lacks vocab_text.txt: never a usable mixture.
Dataset Prepare(const TextOptions& options, const Path& out, Disk& disk);

}  // namespace rowhouse

#endif  // WORKER_DATA_PREPARE_H_
