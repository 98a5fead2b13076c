// Several threads in one process as a team of trainers that do not wait for each other.
#ifndef WORKER_THREADS_RACE_H_
#define WORKER_THREADS_RACE_H_

#include "worker/data/training_rows.h"
#include "worker/trainer.h"

namespace rowhouse {

// Trains on tables of its own, which keep no snapshots. Whichever thread is free takes the next
// batch, and the observer hears of them as of one trainer's, from one thread at a time.
void TrainInRace(TrainerOptions options, uint32_t threads, const Model& model,
                 const LocalRows& rows, Observer& observer);

}  // namespace rowhouse

#endif  // WORKER_THREADS_RACE_H_
