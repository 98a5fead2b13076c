#ifndef WORKER_STORE_LOCAL_STORE_H_
#define WORKER_STORE_LOCAL_STORE_H_

#include "ps/table/table_set.h"
#include "worker/store/store.h"

namespace rowhouse {

// Tables in this process, for one trainer. Pulls copy nothing, and tasks never wait.
class LocalStore final : public Store {
 public:
  LocalStore();

  bool remote() const override { return false; }
  Task Declare(std::span<const TableSpec> tables) override;
  void Start(Exchange exchange, Transfer& transfer) override;
  Task Finish(Transfer& transfer) override;

  // Sets the rows that a pull names to what it found in another store. That is no step, and leaves
  // the optimiser's state alone.
  void Overwrite(const Pull& pull, const TableView& view);

 private:
  void Apply(const Push& push);

  TableSet tables_;
  Floats gathered_;
};

}  // namespace rowhouse

#endif  // WORKER_STORE_LOCAL_STORE_H_
