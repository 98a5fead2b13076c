#include "worker/federated/roll_call.h"

#include "ps/base/fail.h"

namespace rowhouse {

Task CallRoll(const FederationOptions& options, Site& site, Switchboard& board,
              std::vector<uint64_t>& paid_rounds) {
  std::vector<CohortMember> present;
  co_await site.Until([&] {
    for (uint32_t id = 0; id < options.trainers; ++id) {
      if (board.trainers()[id].present) present.push_back({id});
    }
    return true;
  });
  RoundConductor conductor(options, site, board, Order(), present);
  co_await conductor.Tell(OrderKind::RollCall);
  co_await site.Until([&] {
    for (const CohortMember& member : present) {
      if (board.trainers()[member.trainer].failed) throw InputError(board.failure());
    }
    return true;
  });
  paid_rounds.assign(options.trainers, 0);
  for (const auto& [id, answer] : conductor.answers()) paid_rounds[id] = answer.paid_rounds;
}

}  // namespace rowhouse
