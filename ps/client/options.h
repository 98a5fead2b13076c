#ifndef PS_CLIENT_OPTIONS_H_
#define PS_CLIENT_OPTIONS_H_

#include <optional>
#include <vector>

#include "ps/base/clock.h"
#include "ps/base/settings.h"
#include "ps/table/spec.h"
#include "ps/wire/endpoint.h"
#include "ps/wire/keys.h"

namespace rowhouse {

struct SessionOptions {
  std::vector<Endpoint> servers{};
  // A trainer's id, or for any other client a number that no other has.
  uint64_t client = 0;
  // The size of the training job, or 0, and the settings on which its trainers must agree.
  uint32_t trainers = 0;
  Settings job{};
  // For a trainer that joins again after a rollback: more than the generation that it left.
  uint64_t least_generation = 0;
  // The trainer's strategy lets its restart take its place while the others go on.
  bool may_rejoin = false;
  // This is a federated job's scheduler; or else, with a round token, one of its participants.
  bool is_scheduler = false;
  uint64_t round_token = 0;
  // The silence after which a server counts as dead.
  Duration timeout = std::chrono::seconds(60);
  // How long a server may take to answer at all, and a group's member to come.
  Duration startup_timeout = std::chrono::seconds(600);
  std::optional<ClientKeys> keys{};
  // The servers are to refuse every change from this client.
  bool read_only = false;
  // For large messages, with servers of this user on this host.
  bool shared_memory = true;
};

}  // namespace rowhouse

#endif  // PS_CLIENT_OPTIONS_H_
