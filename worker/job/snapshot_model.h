#ifndef WORKER_JOB_SNAPSHOT_MODEL_H_
#define WORKER_JOB_SNAPSHOT_MODEL_H_

#include <optional>

#include "ps/snapshot/gathered.h"

namespace rowhouse {

// Publishes the snapshot's weights as an inference model, and returns whether that has names: those
// that `prepare` or a saved model has beside the vocab file, or else the snapshot's own. Throws
// InputError if the tables are not those of a network of `train`, or the names do not fit them.
bool WriteModelOf(const GatheredSnapshot& snapshot, const std::optional<Path>& vocab_file,
                  const Path& out);

}  // namespace rowhouse

#endif  // WORKER_JOB_SNAPSHOT_MODEL_H_
