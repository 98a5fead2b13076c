#include "worker/federated/record_check.h"

namespace rowhouse {

Task CheckTrainerRecords(const FederationOptions& options, Driver& driver,
                         TrainerRegistry& registry, std::vector<uint64_t>& paid_rounds) {
  std::vector<CohortMember> present;
  co_await driver.Until([&] {
    for (uint32_t id = 0; id < options.trainers; ++id) {
      if (registry.trainers()[id].present) present.push_back({id});
    }
    return true;
  });
  RoundRunner runner(options, driver, registry, Instruction(), present);
  co_await runner.Tell(InstructionKind::CheckRecord);
  co_await driver.Until([&] {
    for (const CohortMember& member : present) {
      if (registry.trainers()[member.trainer].failed) throw InputError(registry.failure());
    }
    return true;
  });
  paid_rounds.assign(options.trainers, 0);
  for (const auto& [id, result] : runner.results()) paid_rounds[id] = result.paid_rounds;
}

}  // namespace rowhouse
