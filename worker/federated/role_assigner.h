#ifndef WORKER_FEDERATED_ROLE_ASSIGNER_H_
#define WORKER_FEDERATED_ROLE_ASSIGNER_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ps/base/settings.h"

namespace rowhouse {

// Gives roles to nodes that come without one. The first become the servers, and the rest trainers.
class RoleAssigner {
 public:
  // `flags` are for every node. If `servers` lists endpoints, with commas, no node is made a
  // server.
  RoleAssigner(Settings flags, std::string servers, uint32_t servers_sought)
      : flags_(std::move(flags)), servers_(std::move(servers)), servers_sought_(servers_sought) {}

  // Empty until all are known.
  const std::string& servers() const { return servers_; }
  // What a trainer remembers of an earlier run of the scheduler.
  void Recall(const std::string& servers);

  // The node's flags, or nothing yet. `claim` takes a trainer's place, if that is free.
  std::optional<Settings> RequestRole(uint64_t node, const std::string& endpoint, uint32_t trainers,
                                      const std::function<bool(uint32_t)>& claim);

 private:
  Settings With(const Settings& place) const;

  Settings flags_;
  std::string servers_;
  uint32_t servers_sought_;
  std::vector<std::string> endpoints_;
  // By node.
  std::map<uint64_t, uint32_t> trainers_;
};

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_ROLE_ASSIGNER_H_
