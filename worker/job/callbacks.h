#ifndef WORKER_JOB_CALLBACKS_H_
#define WORKER_JOB_CALLBACKS_H_

#include <cstdint>

#include "models/model.h"
#include "ps/base/clock.h"
#include "worker/epoch_record.h"

namespace rowhouse {

struct ByteCounts;
struct JobPlan;
class ServerWindow;

enum class Role : uint8_t { kServer, kTrainer, kScheduler, kReader, kAuto, kLocal };

// What a running job tells its caller. The calls come one at a time, though not always on the
// caller's thread. One that throws ends the job. Passes and batches count from 0.
class TrainCallbacks {
 public:
  virtual ~TrainCallbacks() = default;

  // The process has taken up its role, and listens if that role does.
  virtual void Started(Role /*role*/) {}

  // Passes or rounds follow, under this plan, which lasts through them. A trial is one of the auto
  // preset's, and has no PassDone. In a simulation these four are told of trainer 0 alone.
  virtual void RunStarted(const JobPlan& /*plan*/, uint64_t /*rows_in_pass*/, bool /*is_trial*/) {}
  virtual void PassStarted(uint32_t /*pass*/) {}
  // Under DP a batch has no loss or accuracy.
  virtual void BatchDone(uint32_t /*pass*/, uint64_t /*batch*/, const Score& /*score*/) {}
  virtual void PassDone(uint32_t /*pass*/, uint64_t /*last_batch*/, double /*mean_seconds*/) {}

  // For metrics: each batch of every trainer in this process, and the test of a saved pass.
  virtual void StepTimed(const Score& /*score*/, Duration /*duration*/) {}
  virtual void Tested(double /*accuracy*/) {}
  virtual void RoundDone(const EpochRecord& /*round*/) {}

  // Where a server and a reader are to show their figures, or null.
  virtual ServerWindow* server_window() { return nullptr; }
  virtual ByteCounts* reader_bytes() { return nullptr; }
};

}  // namespace rowhouse

#endif  // WORKER_JOB_CALLBACKS_H_
