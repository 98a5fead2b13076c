// One round, as the scheduler conducts it.
#ifndef WORKER_FEDERATED_ROUND_H_
#define WORKER_FEDERATED_ROUND_H_

#include <vector>

#include "worker/epoch_record.h"
#include "worker/federated/options.h"
#include "worker/federated/privacy/secure_sum.h"
#include "worker/federated/trainer_registry.h"

namespace rowhouse {

struct CohortMember {
  uint32_t trainer = 0;
  float weight = 1;
  uint32_t planned_rounds = 0;
};

class RoundRunner {
 public:
  // `instruction` has what is the same for every instruction of the round.
  RoundRunner(const FederationOptions& options, Driver& driver, TrainerRegistry& registry,
              Instruction instruction, std::span<const CohortMember> cohort);

  // Has the cohort train, and says how the shards are to commit its staged updates: with nobody's,
  // if too few came through.
  Task Run(Store& store, std::span<const TableSpec> tables, RoundCommit& commit,
           EpochRecord& record);

  // Gives the cohort an instruction that is a whole by itself: Save or CheckRecord.
  Task Tell(InstructionKind kind);
  // To the latest instructions, from those who carried them out.
  const std::map<uint32_t, Result>& results() const { return results_; }

 private:
  Payloads EmptyPayloads() const;
  Payloads ResultPayloads() const;
  Task Ask(InstructionKind kind, const Payloads& payloads);
  Task RunPlain(RoundCommit& commit, EpochRecord& record);
  Task RunSecure(Store& store, std::span<const TableSpec> tables, RoundCommit& commit,
                 EpochRecord& record);
  float ShareOf(uint32_t trainer) const;

  const FederationOptions& options_;
  Driver& driver_;
  TrainerRegistry& registry_;
  const Instruction instruction_;
  std::map<uint32_t, CohortMember> cohort_;
  double total_weight_ = 0;
  Traffic traffic_;
  std::map<uint32_t, Result> results_;
};

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_ROUND_H_
