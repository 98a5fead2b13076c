// How the scheduler of a job with snapshots learns, before the first round, that its trainers have
// the rows and the privacy ledgers that the weights were made with.
#ifndef WORKER_FEDERATED_RECORD_CHECK_H_
#define WORKER_FEDERATED_RECORD_CHECK_H_

#include <vector>

#include "worker/federated/round.h"

namespace rowhouse {

// Has each trainer that is present check its record and renew it. Sets the rounds that each one's
// ledger has paid for, which are none for an absent one. Throws InputError if any does not fit.
Task CheckTrainerRecords(const FederationOptions& options, Driver& driver,
                         TrainerRegistry& registry, std::vector<uint64_t>& paid_rounds);

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_RECORD_CHECK_H_
