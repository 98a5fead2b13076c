#include "ps/server/staged_updates.h"

#include <cmath>

#include "ps/base/fail.h"

namespace rowhouse {

void StagedUpdates::CheckParticipant(const KnownClient& participant,
                                     const wire::Request& request) const {
  if (participant.round_token != round_token_) Fail<TimeoutError>("the round is over");
  if (const wire::Exchange* exchange = request.body_as_Exchange()) {
    const bool changes = exchange->pushes()->size() > 0 && exchange->staging() == 0;
    if (!changes && exchange->rendezvous() == nullptr) return;
  } else if (const wire::Declare* declare = request.body_as_Declare()) {
    if (declare->tables()->size() == 0) return;
  } else if (request.body_as_Hello() != nullptr || request.body_as_Scan() != nullptr ||
             request.body_as_NotFinite() != nullptr) {
    return;
  }
  Fail<InputError>("in a federated job only the scheduler changes the tables");
}

void StagedUpdates::CommitRound(const wire::CommitRound& request, Combiner& combiner) {
  const std::span<const uint64_t> contributors = Elements(request.contributors());
  const std::span<const float> weights = Elements(request.weights());
  const double unit = request.unit();
  if (weights.size() != contributors.size() || weights.size() > kLargestGroup + 1 ||
      !std::isfinite(unit)) {
    Fail<InputError>("malformed settlement");
  }
  std::vector<Contribution> contributions;
  for (size_t i = 0; i < contributors.size(); ++i) {
    const auto found = held_.find(contributors[i]);
    if (found == held_.end() || found->second.masked != (unit != 0) || !std::isnormal(weights[i]) ||
        weights[i] < 0) {
      Fail<InputError>("client {} has no deposit that can be settled so", contributors[i]);
    }
    contributions.push_back({weights[i], found->second.pieces});
  }
  combiner.Apply(contributions, unit);
  held_.clear();
  round_token_ = request.round_token();
}

}  // namespace rowhouse
