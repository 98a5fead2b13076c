// A trainer's own copy of the job's tables, on which it optimises for a round.
//
// A round reads several times as many rows as it changes. So a row stays where the pull left it
// until its first push, and only then moves into a local table, beside its optimiser state. From
// one round to the next, only that state and the tables' steps matter.
#ifndef WORKER_STRATEGY_REPLICA_H_
#define WORKER_STRATEGY_REPLICA_H_

#include <span>
#include <vector>

#include "worker/store/local_store.h"
#include "worker/strategy/strategy.h"

namespace rowhouse {

class Replica final : public Store {
 public:
  // `adjust` may change how the local tables optimise.
  explicit Replica(std::function<void(TableSpec&)> adjust = [](TableSpec& /*table*/) {});
  ~Replica() override;

  // What a round needs of the job's tables: nothing if it has no batch.
  std::vector<Pull> Plan(const Round& round);
  // Takes the views that those pulls gave, which must last through the round.
  void Load(std::span<const TableView> views);
  // What has changed since, as additions or, turned round, as gradients; nothing if nothing was
  // loaded. Valid until the next Load.
  std::vector<Push> Differences(Action action = Action::kAdd);
  // The gradient, plus `factor` times how far its rows have moved. Valid until its table's next.
  Push WithProximalTerm(const Push& gradient, float factor);
  LocalStore& changed() { return changed_; }

  // Exchanges must point to the very specs that were declared, pull as was planned and in that
  // command, and push only rows that they pulled.
  bool remote() const override { return false; }
  Task Declare(std::span<const TableSpec> tables) override;
  void Start(Exchange exchange, Transfer& transfer) override;
  Task Finish(Transfer& /*transfer*/) override { co_return; }
  Task Scan(const TableSpec& table, std::vector<Key>& keys) override {
    return changed_.Scan(table, keys);
  }

 private:
  class Copy;

  Copy& CopyOf(const TableSpec* table);

  std::function<void(TableSpec&)> adjust_;
  std::span<const TableSpec> tables_;
  LocalStore changed_;
  std::vector<Copy> copies_;
  bool loaded_ = false;
};

}  // namespace rowhouse

#endif  // WORKER_STRATEGY_REPLICA_H_
