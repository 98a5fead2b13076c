// Tables that the threads of one process change at once.
//
// Goal: threads wait for each other only to make sparse rows, or to update a dense table. They
// read and update those rows without a lock, so an update may now and then be lost (Hogwild; Niu et
// al., 2011). Non-goals: snapshots, eviction, memory budgets, and means of pushes.
#ifndef WORKER_STORE_RACING_STORE_H_
#define WORKER_STORE_RACING_STORE_H_

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <shared_mutex>

#include "ps/table/key_index.h"
#include "ps/table/update.h"
#include "worker/store/local_store.h"

namespace rowhouse {

class RacingTables {
 public:
  // Whoever waits at a rendezvous, now or later, throws `error`.
  void Abandon(std::exception_ptr error);

 private:
  friend class RacingStore;

  // Blocks until all members are there, and returns their payloads.
  std::vector<std::string> Arrive(const Rendezvous& rendezvous);

  alignas(64) std::shared_mutex index_mutex_;
  std::atomic<uint64_t> step_ = 0;
  alignas(64) LocalStore store_;

  alignas(64) std::mutex rendezvous_mutex_;
  std::condition_variable released_;
  uint64_t completed_rendezvous_ = 0;
  uint32_t arrived_ = 0;
  std::vector<std::string> payloads_;
  std::vector<std::string> last_payloads_;
  std::exception_ptr error_;
};

// One thread's access to the RacingTables. A rendezvous is a barrier, and blocks the thread.
class RacingStore final : public JobStore {
 public:
  explicit RacingStore(RacingTables& shared) : shared_(shared) {}

  bool remote() const override { return false; }
  Task Declare(std::span<const TableSpec> tables) override;
  void Start(Exchange exchange, Transfer& transfer) override;
  Task Finish(Transfer& /*transfer*/) override { co_return; }
  Task Scan(const TableSpec& table, const ScanVisitor& visit) override;
  SessionState state() const override { return {}; }
  bool stopping() const override { return false; }
  Task RunSnapshotCommand(SnapshotCommand command, std::vector<SnapshotList>& lists) override;

 private:
  void Apply(const Push& push, uint64_t step);

  RacingTables& shared_;
  std::vector<RowId> found_;
  std::vector<RowTarget> targets_;
};

}  // namespace rowhouse

#endif  // WORKER_STORE_RACING_STORE_H_
