#ifndef WORKER_STORE_REMOTE_STORE_H_
#define WORKER_STORE_REMOTE_STORE_H_

#include <coroutine>

#include "ps/client/session.h"
#include "worker/store/store.h"

namespace rowhouse {

// Tables on servers, for one task. Its driver feeds the session until the awaited call is done, and
// then calls Resume.
class RemoteStore final : public JobStore {
 public:
  explicit RemoteStore(Session& session) : session_(session) {}

  bool remote() const override { return true; }
  Task Declare(std::span<const TableSpec> tables) override;
  void Start(Exchange exchange, Transfer& transfer) override;
  Task Finish(Transfer& transfer) override;
  Task Scan(const TableSpec& table, const ScanVisitor& visit) override;
  SessionState state() const override { return session_.state(); }
  bool stopping() const override { return session_.stopping(); }
  Task RunSnapshotCommand(SnapshotCommand command, std::vector<SnapshotList>& lists) override;
  Traffic traffic() const override { return traffic_; }
  Task CommitRound(RoundCommit commit);
  bool all_answered() const { return session_.Unanswered().empty(); }
  bool ended() const { return session_.ended(); }

  // While the task is unfinished.
  const Call& awaited() const { return *awaited_; }
  void Resume() { waiter_.resume(); }

 private:
  struct Awaiter;

  Session& session_;
  Traffic traffic_;
  const Call* awaited_ = nullptr;
  std::coroutine_handle<> waiter_;
};

}  // namespace rowhouse

#endif  // WORKER_STORE_REMOTE_STORE_H_
