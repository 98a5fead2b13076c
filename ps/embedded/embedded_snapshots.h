#ifndef PS_EMBEDDED_EMBEDDED_SNAPSHOTS_H_
#define PS_EMBEDDED_EMBEDDED_SNAPSHOTS_H_

#include <functional>
#include <mutex>
#include <thread>

#include "ps/client/deadline.h"
#include "ps/snapshot/checkpoint_manager.h"

namespace rowhouse {

// The snapshots and checkpoints of an embedded client's tables. A thread of its own takes the
// snapshots that are due, in slices between the client's calls.
class EmbeddedSnapshots {
 public:
  // Restores the newest snapshot into `tables`, and replays the log. Both must outlive it.
  EmbeddedSnapshots(const SnapshotPlan& plan, TableSet& tables, ChangeLog& log, bool read_only);

  // Whoever uses the tables holds it, also to call the functions below.
  using Lock = std::unique_lock<std::mutex>;
  Lock LockTables();

  // Makes a change of about so many bytes, and commits it. Throws first if that could not be done.
  void Change(uint64_t bytes, const std::function<void()>& change);
  // Works until no snapshot is being written.
  void AwaitIdle(Deadline& deadline);
  CheckpointReply Run(const CheckpointCommand& command, Deadline& deadline);
  // Unless nothing has changed. Throws if it fails.
  void SaveLast();

 private:
  void Maintain(const std::stop_token& stop);

  const Time start_ = SystemClock().Now();
  uint64_t changes_ = 0;
  ChangeLog& log_;
  SnapshotManager manager_;
  StandaloneSnapshots snapshots_;
  CheckpointManager checkpoints_;
  // Whoever waits for `mutex_` holds `queue_`, so that a busy caller cannot starve the thread.
  std::mutex queue_;
  std::mutex mutex_;
  std::jthread thread_;
};

}  // namespace rowhouse

#endif  // PS_EMBEDDED_EMBEDDED_SNAPSHOTS_H_
