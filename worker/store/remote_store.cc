#include "worker/store/remote_store.h"

namespace rowhouse {
namespace {

// Gives the pull room in `scratch`, and returns the view of what will be there.
TableView MakeRoom(Pull& pull, ViewScratch& scratch) {
  const TableSpec& table = *pull.table;
  TableView view;
  if (table.kind == TableKind::kSparse) {
    view = scratch.HoldRows(pull.keys.size(), table.width);
  } else {
    scratch.values.resize(table.rows * table.width);
    view.dense = scratch.values;
  }
  pull.values = scratch.values;
  return view;
}

}  // namespace

struct RemoteStore::Awaiter {
  bool await_ready() const { return call.done(); }
  void await_suspend(std::coroutine_handle<> waiter) {
    store.awaited_ = &call;
    store.waiter_ = waiter;
  }
  void await_resume() const { call.ThrowIfFailed(); }

  RemoteStore& store;
  const Call& call;
};

Task RemoteStore::Declare(std::span<const TableSpec> tables) {
  const std::shared_ptr<const Call> call = session_.Declare(tables);
  Awaiter answer{*this, *call};
  co_await answer;
}

Task RemoteStore::Scan(const TableSpec& table, const ScanVisitor& visit) {
  for (std::optional<ScanCursor> from = ScanCursor(); from;) {
    const std::shared_ptr<const ScanCall> call = session_.Scan(table, *from);
    Awaiter answer{*this, *call};
    co_await answer;
    visit(call->keys(), call->values());
    from = call->rest();
  }
}

Task RemoteStore::RunSnapshotCommand(SnapshotCommand command, std::vector<SnapshotList>& lists) {
  const std::shared_ptr<const SnapshotCall> call = session_.RunSnapshotCommand(std::move(command));
  Awaiter answer{*this, *call};
  co_await answer;
  lists = call->lists();
}

Task RemoteStore::CommitRound(RoundCommit commit) {
  const std::shared_ptr<const Call> call = session_.CommitRound(std::move(commit));
  Awaiter answer{*this, *call};
  co_await answer;
}

void RemoteStore::Start(Exchange exchange, Transfer& transfer) {
  transfer.views.clear();
  transfer.scratch.resize(std::max(transfer.scratch.size(), exchange.pulls.size()));
  for (Pull& pull : exchange.pulls) {
    transfer.views.push_back(MakeRoom(pull, transfer.scratch[transfer.views.size()]));
  }
  transfer.level = exchange.level;
  transfer.call = session_.Submit(std::move(exchange));
}

Task RemoteStore::Finish(Transfer& transfer) {
  Awaiter answer{*this, *transfer.call};
  co_await answer;
  transfer.payloads = transfer.call->payloads();
  if (const std::optional<Level> level = std::exchange(transfer.level, std::nullopt)) {
    traffic_.up[static_cast<size_t>(*level)] += transfer.call->bytes_sent;
    traffic_.down[static_cast<size_t>(*level)] += transfer.call->bytes_received;
  }
}

}  // namespace rowhouse
