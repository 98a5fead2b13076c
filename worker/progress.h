#ifndef WORKER_PROGRESS_H_
#define WORKER_PROGRESS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "models/model.h"
#include "worker/epoch_record.h"
#include "worker/store/store.h"

namespace rowhouse {

// How far one trainer has come. Trainers tell each other at a rendezvous, and snapshots hold it.
struct Progress {
  // Fixed for the run: the steps of a pass, the optimiser steps that the tables count in a pass,
  // and a hash of the rows.
  uint64_t steps = 0;
  uint64_t table_steps = 0;
  uint64_t data = 0;

  uint64_t pass = 0;
  // The steps of that pass that are done; one more than it has, once its model is saved too.
  uint64_t step = 0;
  // Of those steps.
  Score score{};

  // The trainer was asked to end.
  bool stopping = false;
  // Trainer 0 calls for a snapshot, where the others must take part in it.
  bool due = false;
  // Only at the end of a pass: since the trainer last joined the job.
  Traffic traffic{};

  // Counted over the whole run. This is what snapshots are named by.
  uint64_t run_step() const { return pass * steps + step; }
  void BeginPass(uint64_t number) { *this = {steps, table_steps, data, number}; }

  std::string ToPayload() const;
  static Progress FromPayload(const std::string& payload);
};

// What a job's snapshot holds besides its tables and its provenance.
struct JobState {
  std::vector<Progress> trainers{};
  std::vector<EpochRecord> history{};

  std::string Pack() const;
  // State version 1 says neither how many trainers it is for, nor whether its epochs are rounds.
  static JobState Unpack(const SnapshotLabel& label, size_t trainers, bool federated);
};

}  // namespace rowhouse

#endif  // WORKER_PROGRESS_H_
