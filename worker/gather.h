// Meeting the other trainers without moving any table.
#ifndef WORKER_GATHER_H_
#define WORKER_GATHER_H_

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "worker/store/store.h"

namespace rowhouse {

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

// Only waits for the rendezvous's members.
inline Task ArriveAndWait(Store& store, Rendezvous rendezvous) {
  std::vector<std::string> unused;
  co_await Gather(store, std::move(rendezvous), std::string(), unused);
}

}  // namespace rowhouse

#endif  // WORKER_GATHER_H_
