#ifndef PS_SERVER_REQUEST_RULES_H_
#define PS_SERVER_REQUEST_RULES_H_

#include <optional>

#include "ps/base/fail.h"
#include "ps/server/known_client.h"

namespace rowhouse {

// What the Executor asks of the shard's policy when a request's turn has come.
class RequestRules {
 public:
  virtual ~RequestRules() = default;

  // Whether it must wait. It is asked again at each Executor::Resume.
  virtual bool Defers(const KnownClient& /*client*/, const wire::Request& /*request*/) const {
    return false;
  }
  // Refuses it by throwing.
  virtual void Authorize(const KnownClient& client, const wire::Request& request) const = 0;
  // Returns nothing while the command has not ended, and is then called again at each Resume.
  virtual std::optional<CheckpointReply> RunCheckpointCommand(
      const KnownClient& /*client*/, const CheckpointCommand& /*command*/) {
    Fail<InputError>("only `rowhouse serve` takes checkpoints");
  }
};

}  // namespace rowhouse

#endif  // PS_SERVER_REQUEST_RULES_H_
