// A shard only holds tables and sessions. Who may join it, what each client may ask, and when its
// work is over, are decided by its policy.
#ifndef PS_SERVER_POLICY_H_
#define PS_SERVER_POLICY_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ps/server/known_client.h"
#include "ps/server/options.h"
#include "ps/server/request_rules.h"

namespace rowhouse {

class Follower;
class Shard;

class MembershipPolicy : public RequestRules {
 public:
  // For a client that connects: the job's generation, and whether training has begun in it.
  virtual uint64_t generation() const { return 0; }
  virtual bool under_way() const { return false; }

  // Refuses a session by throwing.
  virtual void Admit(uint64_t client, const wire::Hello& hello) = 0;
  // Told of each request as it arrives.
  virtual void Arrived(const KnownClient& /*client*/, const wire::Request& /*request*/) {}
  // Throws, if the policy knows why the shard has ended a client's session.
  virtual void ExplainLostSession() const {}

  virtual void SessionEnded() {}
  // A client has said goodbye, and any session that it had is over.
  virtual void Left(const RequestId& /*id*/, bool /*had_session*/,
                    const wire::Goodbye& /*goodbye*/) {}
  // Those clients are dead, and their sessions end next.
  virtual void TimedOut(const std::vector<uint64_t>& /*clients*/) {}
  // Called after each request, tick and slice of snapshot work.
  virtual void Poll() {}

  // Makes a follower the leader, or throws why not. It does nothing to a leader.
  virtual void Promote() {
    Fail<InputError>("this server belongs to a training job, and follows none");
  }

  // As those of Shard.
  virtual Follower* follower() const { return nullptr; }
  virtual bool AskToStop() { return false; }
  virtual void Stop() = 0;
  virtual bool finished() const = 0;
  virtual std::string Awaited() const { return {}; }
  // The clients with ids below this are reported as trainers.
  virtual uint32_t trainers() const { return 0; }
};

// Serves any client, without end, and takes its own snapshots. Restores the newest usable one:
// throws InputError if all are damaged, and Error if one cannot be restored for another cause.
std::unique_ptr<MembershipPolicy> NewStandalonePolicy(Shard& shard, const ShardOptions& options);

// Serves one training job, from its trainers' arrival to its end.
std::unique_ptr<MembershipPolicy> NewJobPolicy(Shard& shard, const ShardOptions& options);

// The error for a second client with a trainer's id.
std::string SharedIdText(uint64_t trainer);

}  // namespace rowhouse

#endif  // PS_SERVER_POLICY_H_
