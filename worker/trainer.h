// The training loop. There is only this one: for any model, store and strategy.
#ifndef WORKER_TRAINER_H_
#define WORKER_TRAINER_H_

#include "worker/data/feed.h"
#include "worker/options.h"

namespace rowhouse {

// What a prepared computation needs of each table.
std::vector<Pull> PullsFor(const Computation& computation, std::span<const TableSpec> tables);

// Goes on from the newest snapshot, if the store has any. After RolledBackError from a durable
// store, call it again with a session of a later generation.
//
// The references must outlive the task. If it fails, exchanges that borrow its memory may still be
// under way: end the store's session before that handles another reply.
Task Train(TrainerOptions options, const Model& model, Feed& feed, JobStore& store,
           Strategy& strategy, Observer& observer);

// With shuffled batches, and the strategy that the options name.
Task Train(TrainerOptions options, const Model& model, const RowCache& rows, JobStore& store,
           Observer& observer);

}  // namespace rowhouse

#endif  // WORKER_TRAINER_H_
