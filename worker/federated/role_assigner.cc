#include "worker/federated/role_assigner.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

namespace rowhouse {

void RoleAssigner::Recall(const std::string& servers) {
  if (!servers_.empty()) return;
  servers_ = servers;
  std::istringstream list(servers);
  endpoints_.clear();
  for (std::string endpoint; std::getline(list, endpoint, ',');) endpoints_.push_back(endpoint);
}

Settings RoleAssigner::With(const Settings& place) const {
  Settings flags = flags_;
  flags.push_back({"endpoints", servers_});
  flags.insert(flags.end(), place.begin(), place.end());
  return flags;
}

std::optional<Settings> RoleAssigner::RequestRole(uint64_t node, const std::string& endpoint,
                                                  uint32_t trainers,
                                                  const std::function<bool(uint32_t)>& claim) {
  const auto serves = [&] { return std::ranges::count(endpoints_, endpoint) > 0; };
  if (servers_.empty() && !serves()) endpoints_.push_back(endpoint);
  if (servers_.empty() && endpoints_.size() == servers_sought_) {
    servers_ = fmt::format("{}", fmt::join(endpoints_, ","));
  }
  if (servers_.empty()) return std::nullopt;
  if (serves()) return With({{"role", "pserver"}, {"current_endpoint", endpoint}});
  for (uint32_t trainer = 0; trainer < trainers && !trainers_.contains(node); ++trainer) {
    if (claim(trainer)) trainers_[node] = trainer;
  }
  if (!trainers_.contains(node)) return std::nullopt;
  return With({{"role", "trainer"}, {"trainer_id", std::to_string(trainers_[node])}});
}

}  // namespace rowhouse
