#include "ps/server/staged_updates.h"

#include <cmath>

#include "ps/base/fail.h"

namespace rowhouse {

void StagedUpdates::CommitRound(const wire::CommitRound& request, Combiner& combiner) {
  const std::span<const uint64_t> contributors = Elements(request.contributors());
  const std::span<const float> weights = Elements(request.weights());
  const double unit = request.unit();
  if (weights.size() != contributors.size() || weights.size() > kLargestGroup + 1 ||
      !std::isfinite(unit)) {
    Fail<InputError>("malformed commit of a round");
  }
  std::vector<Contribution> contributions;
  for (size_t i = 0; i < contributors.size(); ++i) {
    const auto found = held_.find(contributors[i]);
    if (found == held_.end() || found->second.masked != (unit != 0) || !std::isnormal(weights[i]) ||
        weights[i] < 0) {
      Fail<InputError>("client {} has no staged update that can be committed so", contributors[i]);
    }
    contributions.push_back({weights[i], found->second.pieces});
  }
  combiner.Apply(contributions, unit);
  held_.clear();
  round_token_ = request.round_token();
}

}  // namespace rowhouse
