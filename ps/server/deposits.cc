#include "ps/server/deposits.h"

#include <cmath>

#include "ps/base/fail.h"

namespace rowhouse {

void Deposits::CheckGuest(const KnownClient& guest, const wire::Request& request) const {
  if (guest.invitation != invitation_) Fail<TimeoutError>("the round is over");
  if (const wire::Exchange* exchange = request.body_as_Exchange()) {
    const bool changes = exchange->pushes()->size() > 0 && exchange->deposit() == 0;
    if (!changes && exchange->meeting() == nullptr) return;
  } else if (const wire::Declare* declare = request.body_as_Declare()) {
    if (declare->tables()->size() == 0) return;
  } else if (request.body_as_Hello() != nullptr || request.body_as_Scan() != nullptr ||
             request.body_as_NotFinite() != nullptr) {
    return;
  }
  Fail<InputError>("in a federated job only the scheduler changes the tables");
}

void Deposits::Settle(const wire::Settle& request, Combiner& combiner) {
  const std::span<const uint64_t> depositors = Elements(request.depositors());
  const std::span<const float> weights = Elements(request.weights());
  const double unit = request.unit();
  if (weights.size() != depositors.size() || weights.size() > kLargestGroup + 1 ||
      !std::isfinite(unit)) {
    Fail<InputError>("malformed settlement");
  }
  std::vector<Contribution> contributions;
  for (size_t i = 0; i < depositors.size(); ++i) {
    const auto found = held_.find(depositors[i]);
    if (found == held_.end() || found->second.masked != (unit != 0) || !std::isnormal(weights[i]) ||
        weights[i] < 0) {
      Fail<InputError>("client {} has no deposit that can be settled so", depositors[i]);
    }
    contributions.push_back({weights[i], found->second.pieces});
  }
  combiner.Apply(contributions, unit);
  held_.clear();
  invitation_ = request.invitation();
}

}  // namespace rowhouse
