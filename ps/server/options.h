#ifndef PS_SERVER_OPTIONS_H_
#define PS_SERVER_OPTIONS_H_

#include <cstdint>
#include <string>

#include "ps/base/clock.h"
#include "ps/base/settings.h"
#include "ps/disk/options.h"
#include "ps/plan/plan.h"
#include "ps/snapshot/command.h"
#include "ps/wire/transport.h"

namespace rowhouse {

struct ShardOptions {
  ShardId shard{};
  // The trainers of the one job that the server lives for; 0 to serve any client, without end.
  uint32_t trainers = 0;
  // The job is known to be a scheduler's. Otherwise the scheduler says so when it comes.
  bool federated = false;
  // Settings that the trainers must have, among their others.
  Settings job{};
  // If an earlier release began the job, the settings of its snapshots. A trainer that has others
  // is told them once, before it is refused.
  Settings earlier_job{};
  // The silence after which a client counts as dead.
  Duration timeout = std::chrono::seconds(60);
  // How long a job's trainers may take to join.
  Duration startup_timeout = std::chrono::seconds(600);
  // For all tables together.
  uint64_t memory_limit = UINT64_MAX;
  // For the rows of sparse tables. Only with `wake` do other clients go on while one waits for it.
  TierOptions tier{};
  // They share the rows of each large request, which changes no result.
  uint32_t threads = 1;
  // In a job, trainer 0 says when; a server without one follows the pace by itself.
  SnapshotPlan snapshots{};
  // A standalone server without a snapshot serves even if the others show that it has lost rows,
  // and one with a damaged log goes on without the rest of it.
  bool accepts_loss = false;
  // Unless its name is empty, a standalone server is a read-only copy of that one.
  struct Leader {
    std::string name{};
    // Its peer 0. It must outlive the shard.
    Outbox* link = nullptr;
  } leader{};
  // For large messages, with clients of this user on this host.
  bool shared_memory = true;
};

}  // namespace rowhouse

#endif  // PS_SERVER_OPTIONS_H_
