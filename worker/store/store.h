// Where a trainer's tables are: in this process, or on servers. Nothing else tells a local run from
// a distributed one.
#ifndef WORKER_STORE_STORE_H_
#define WORKER_STORE_STORE_H_

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ps/client/call.h"
#include "ps/client/exchange.h"
#include "ps/client/session_state.h"
#include "ps/snapshot/command.h"
#include "ps/table/table.h"
#include "worker/task.h"

namespace rowhouse {

// One exchange under way, and then its results. Reusing it reuses its memory.
struct Transfer {
  // One for each pull. They last until the transfer is reused; in a local store, until a push.
  std::vector<TableView> views;
  // From a rendezvous that was listened to, one for each member; nothing if all were empty.
  std::vector<std::string> payloads;

  // The store's own.
  std::vector<ViewScratch> scratch;
  std::shared_ptr<const Call> call;
  // Until its bytes are counted.
  std::optional<Level> level;
};

class Store {
 public:
  virtual ~Store() = default;

  // Whether an exchange takes time, in which the caller could compute.
  virtual bool remote() const = 0;

  virtual Task Declare(std::span<const TableSpec> tables) = 0;

  // Exchanges take effect in the order in which they start. A pull's `values` are left for the
  // store to choose.
  virtual void Start(Exchange exchange, Transfer& transfer) = 0;
  virtual Task Finish(Transfer& transfer) = 0;

  // Visits all rows of a sparse table, some at a time, in an order that depends only on their keys.
  using ScanVisitor = std::function<void(std::span<const Key> keys, std::span<const float> values)>;
  virtual Task Scan(const TableSpec& table, const ScanVisitor& visit) = 0;

  Task Run(Exchange& exchange, Transfer& transfer) {
    Start(std::move(exchange), transfer);
    return Finish(transfer);
  }
};

// A store whose tables can be saved in snapshots.
class JobStore : public Store {
 public:
  // Known once any task has finished.
  virtual SessionState state() const = 0;
  // Whether a server was asked to end, and waits for a snapshot.
  virtual bool stopping() const = 0;

  // Of the exchanges that have finished.
  virtual Traffic traffic() const { return {}; }

  // Only if it is durable. It comes in turn with the exchanges, and gives a list for each shard.
  virtual Task RunSnapshotCommand(SnapshotCommand command, std::vector<SnapshotList>& lists) = 0;
};

}  // namespace rowhouse

#endif  // WORKER_STORE_STORE_H_
