#ifndef WORKER_STORE_LOCAL_STORE_H_
#define WORKER_STORE_LOCAL_STORE_H_

#include "ps/snapshot/manager.h"
#include "ps/table/table_set.h"
#include "worker/store/store.h"

namespace rowhouse {

// A view's values, row after row: in `room`, unless the table is dense.
std::span<const float> Flatten(const TableView& view, const TableSpec& table, Floats& room);

// Tables in this process, for one trainer. Without a tier, pulls copy nothing. Tasks never wait.
class LocalStore final : public JobStore {
 public:
  explicit LocalStore(std::unique_ptr<Tier> tier = nullptr);

  bool remote() const override { return false; }
  Task Declare(std::span<const TableSpec> tables) override;
  void Start(Exchange exchange, Transfer& transfer) override;
  Task Finish(Transfer& transfer) override;
  Task Scan(const TableSpec& table, const ScanVisitor& visit) override;

  // Makes it durable. Throws InputError if the folder is in use or is another job's.
  void KeepSnapshots(const SnapshotPlan& plan, const Settings& job);
  SessionState state() const override { return {.durable = snapshots_.has_value()}; }
  bool stopping() const override { return false; }
  Task RunSnapshotCommand(SnapshotCommand command, std::vector<SnapshotList>& lists) override;

  // Sets the rows that a pull names to what it found in another store. That is no step, and leaves
  // the optimiser's state alone. Returns their view here, which for 32-bit rows that are never
  // evicted follows all later pushes.
  TableView Overwrite(const Pull& pull, const TableView& view, ViewScratch& scratch);

  // A dense table's weights, for the caller to change before anything else is done here.
  std::span<float> Edit(const TableSpec& table);

  TableSet& tables() { return tables_; }

 private:
  void Apply(const Push& push);
  TableView View(const Pull& pull, ViewScratch& scratch) const;

  TableSet tables_;
  std::optional<SnapshotManager> snapshots_;
};

}  // namespace rowhouse

#endif  // WORKER_STORE_LOCAL_STORE_H_
