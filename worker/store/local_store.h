#ifndef WORKER_STORE_LOCAL_STORE_H_
#define WORKER_STORE_LOCAL_STORE_H_

#include "ps/table/table_set.h"
#include "worker/store/store.h"

namespace rowhouse {

// Tables in this process, for one trainer. Pulls copy nothing, and tasks never wait.
class LocalStore final : public Store {
 public:
  LocalStore();

  Task Declare(std::span<const TableSpec> tables) override;
  void Start(Exchange exchange, Transfer& transfer) override;
  Task Finish(Transfer& transfer) override;

 private:
  TableSet tables_;
};

}  // namespace rowhouse

#endif  // WORKER_STORE_LOCAL_STORE_H_
