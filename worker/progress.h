#ifndef WORKER_PROGRESS_H_
#define WORKER_PROGRESS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "models/model.h"
#include "ps/base/bytes.h"
#include "worker/store/store.h"

namespace rowhouse {

// How far one trainer has come. Trainers tell each other at rendezvous, and snapshots hold these
// very bytes, so the fields are part of that format.
struct Progress {
  // Of the run: the steps of a pass, those that it is for the tables, and a hash of the rows.
  uint64_t steps = 0;
  uint64_t table_steps = 0;
  uint64_t data = 0;

  uint64_t pass = 0;
  // The steps of that pass that are done; one more than it has, once its model is saved too.
  uint64_t step = 0;
  // Of those steps.
  Score score{};

  // 1 if the trainer was asked to end.
  uint64_t stopping = 0;
  // 1 if trainer 0 calls for a snapshot, where the others must take part in it.
  uint64_t due = 0;

  // Counted over the whole run. This is what snapshots are named by.
  uint64_t run_step() const { return pass * steps + step; }
  void BeginPass(uint64_t number) { *this = {steps, table_steps, data, number}; }

  std::string ToPayload() const { return std::string(AsBytes(std::span(this, 1))); }
};
static_assert(sizeof(Progress) == 80);

// Tells the rendezvous's members `own`, and gives what each told; a member may tell nothing.
inline Task Gather(Store& store, Rendezvous rendezvous, std::string own,
                   std::vector<std::string>& all) {
  Exchange exchange;
  exchange.rendezvous = std::move(rendezvous);
  exchange.rendezvous->payload = std::move(own);
  exchange.rendezvous->listens = true;
  const uint32_t size = exchange.rendezvous->size;
  Transfer transfer;
  co_await store.Run(exchange, transfer);
  all = std::move(transfer.payloads);
  all.resize(size);
}

}  // namespace rowhouse

#endif  // WORKER_PROGRESS_H_
