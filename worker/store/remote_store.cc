#include "worker/store/remote_store.h"

namespace rowhouse {
namespace {

// Gives the pull room in `scratch`, and returns the view of what will be there.
TableView MakeRoom(Pull& pull, ViewScratch& scratch) {
  const size_t width = pull.table->width;
  scratch.values.resize(RowsOf(*pull.table, pull.keys) * width);
  pull.values = scratch.values;
  if (pull.table->kind == TableKind::kDense) return {.dense = scratch.values};
  scratch.rows.resize(pull.keys.size());
  for (size_t i = 0; i < scratch.rows.size(); ++i) scratch.rows[i] = &scratch.values[i * width];
  return {.rows = scratch.rows};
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

void RemoteStore::Start(Exchange exchange, Transfer& transfer) {
  transfer.views.clear();
  transfer.scratch.resize(std::max(transfer.scratch.size(), exchange.pulls.size()));
  for (Pull& pull : exchange.pulls) {
    transfer.views.push_back(MakeRoom(pull, transfer.scratch[transfer.views.size()]));
  }
  transfer.call = session_.Submit(std::move(exchange));
}

Task RemoteStore::Finish(Transfer& transfer) {
  Awaiter answer{*this, *transfer.call};
  co_await answer;
  transfer.notes = transfer.call->notes();
}

}  // namespace rowhouse
