#ifndef PS_CLIENT_POOLED_STEP_H_
#define PS_CLIENT_POOLED_STEP_H_

#include <map>
#include <memory>
#include <vector>

#include "ps/base/floats.h"
#include "ps/client/client.h"
#include "ps/client/exchange.h"
#include "ps/table/distinct_keys.h"

namespace rowhouse {

// What a client keeps from step to step, to save work and page faults.
class StepMemory {
 public:
  // A batch is pushed with the keys that it was pulled with, so those of a table's last few batches
  // are remembered.
  std::shared_ptr<const DistinctKeys> Number(const TableSpec& table, DistinctKeys::Lists lists);
  void Forget(const TableSpec& table) { recent_.erase(&table); }

  // Its values are unset.
  Floats Borrow(size_t size);
  void GiveBack(Floats floats);

 private:
  DistinctKeys::Scratch scratch_;
  // Oldest first.
  std::map<const TableSpec*, std::vector<std::shared_ptr<DistinctKeys>>> recent_;
  std::vector<Floats> spares_;
};

// A Step as an exchange of rows: one push and one pull for each table, of its distinct keys.
class PooledStep {
 public:
  // Checks the step, and sums its gradients. The specs of its tables, and `memory`, must outlive
  // this.
  PooledStep(const Step& step, StepMemory& memory);
  PooledStep(const PooledStep&) = delete;
  PooledStep& operator=(const PooledStep&) = delete;
  ~PooledStep();

  // It borrows from this.
  const Exchange& exchange() const { return exchange_; }
  // Once the exchange has been carried out, fills the step's values.
  void Finish() const;

 private:
  // One of the step's pulls, and where its rows will be.
  struct Lookup {
    const TableSpec* table;
    Bags bags;
    std::span<float> values;
    const uint32_t* indices;
    const float* rows;
  };

  void AddPushes(std::span<const Step::Push* const> pushes);
  void AddPulls(std::span<const Step::Pull* const> pulls);
  template <typename Use>
  const DistinctKeys& Number(std::span<const Use* const> uses);
  std::span<float> NewRows(size_t floats);

  StepMemory& memory_;
  Exchange exchange_;
  std::vector<Lookup> lookups_;
  std::vector<std::shared_ptr<const DistinctKeys>> keys_;
  std::vector<Floats> rows_;
};

}  // namespace rowhouse

#endif  // PS_CLIENT_POOLED_STEP_H_
