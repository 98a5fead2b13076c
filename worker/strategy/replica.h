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

class Replica {
 public:
  // `adjust` may change how the local tables optimise.
  explicit Replica(std::function<void(TableSpec&)> adjust = [](TableSpec& /*table*/) {});
  ~Replica();

  // The specs must outlive the replica.
  Task Declare(std::span<const TableSpec> tables);

  // What a round needs of the job's tables: nothing if it has no batch.
  std::vector<Pull> Plan(const Round& round);
  // Takes the views that those pulls gave, which must last through the round.
  void Load(std::span<const TableView> views);
  // What has changed since, as additions or, turned round, as gradients; nothing if nothing was
  // loaded. Valid until the next Load.
  std::vector<Push> Differences(Action action = Action::kAdd);
  // Adds to each gradient `factor` times how far its rows have moved. Valid until the next call.
  void AddProximalTerm(std::span<Push> gradients, float factor);
  LocalStore& changed() { return changed_; }

  // A step's exchange. It must pull as was planned and in that order, and push only rows that it
  // pulled.
  void Run(Exchange step, Transfer& transfer);

 private:
  class Copy;

  std::function<void(TableSpec&)> adjust_;
  std::span<const TableSpec> tables_;
  LocalStore changed_;
  std::vector<Copy> copies_;
  bool loaded_ = false;
};

}  // namespace rowhouse

#endif  // WORKER_STRATEGY_REPLICA_H_
