// One round, as the scheduler conducts it.
#ifndef WORKER_FEDERATED_ROUND_H_
#define WORKER_FEDERATED_ROUND_H_

#include <vector>

#include "worker/federated/options.h"
#include "worker/federated/privacy/secure_sum.h"
#include "worker/federated/round_record.h"
#include "worker/federated/switchboard.h"

namespace rowhouse {

struct CohortMember {
  uint32_t trainer = 0;
  float weight = 1;
  uint32_t planned_rounds = 0;
};

class RoundConductor {
 public:
  // `order` has what is the same for every order of the round.
  RoundConductor(const FederationOptions& options, Site& site, Switchboard& board, Order order,
                 std::span<const CohortMember> cohort);

  // Has the cohort train, and says how the shards are to settle its deposits: with nobody's, if too
  // few came through.
  Task Run(Store& store, std::span<const TableSpec> tables, Settlement& settlement,
           RoundRecord& record);

  // Gives the cohort an order that is a whole by itself: Save or RollCall.
  Task Tell(OrderKind kind);
  // To the latest orders, from those who carried them out.
  const std::map<uint32_t, Answer>& answers() const { return answers_; }

 private:
  Letters BlankLetters() const;
  Letters AnswersAsLetters() const;
  Task Ask(OrderKind kind, const Letters& letters);
  Task RunPlain(Settlement& settlement, RoundRecord& record);
  Task RunSecure(Store& store, std::span<const TableSpec> tables, Settlement& settlement,
                 RoundRecord& record);
  float ShareOf(uint32_t trainer) const;

  const FederationOptions& options_;
  Site& site_;
  Switchboard& board_;
  const Order order_;
  std::map<uint32_t, CohortMember> cohort_;
  double total_weight_ = 0;
  Traffic traffic_;
  std::map<uint32_t, Answer> answers_;
};

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_ROUND_H_
