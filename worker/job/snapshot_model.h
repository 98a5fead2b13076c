#ifndef WORKER_JOB_SNAPSHOT_MODEL_H_
#define WORKER_JOB_SNAPSHOT_MODEL_H_

#include <optional>

#include "ps/snapshot/gathered.h"

namespace rowhouse {

// Publishes the snapshot's weights as an inference model, with any names that `prepare` left beside
// the vocab file. Throws InputError if the tables are not those of a network of `train`, or the
// vocabulary does not fit them.
void WriteModelOf(const GatheredSnapshot& snapshot, const std::optional<Path>& vocab_file,
                  const Path& out);

}  // namespace rowhouse

#endif  // WORKER_JOB_SNAPSHOT_MODEL_H_
