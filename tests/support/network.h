// Real shards and sessions on a made-up network, in one thread and on made-up time. All that
// happens follows from the seed.
#ifndef TESTS_SUPPORT_NETWORK_H_
#define TESTS_SUPPORT_NETWORK_H_

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "ps/base/random.h"
#include "ps/client/session.h"
#include "ps/server/shard.h"

namespace rowhouse {

// The chance of each fault, for each message.
struct Faults {
  float drop = 0;
  float repeat = 0;
  float delay = 0;
};

// The messages that each fault has struck.
struct Mishaps {
  uint64_t dropped = 0;
  uint64_t repeated = 0;
  uint64_t delayed = 0;
};

// Whether a process's machine still runs. What the process says after that goes nowhere.
using Power = std::function<bool()>;

class Network {
 public:
  // `options.shard.count` shards, numbered for you.
  explicit Network(const ShardOptions& options, uint64_t seed = 1, Faults faults = {});
  ~Network();

  // Fills in the endpoints, which are "shard:1", "shard:2" and so on.
  Session& Connect(SessionOptions options, Power power = {});

  // For another kind of client. It is given each message, or nothing for a tick.
  Outbox& Attach(std::function<void(const Envelope*)> on_event);

  // From now on the session hears nothing, and says nothing.
  void Kill(const Session& session);

  // Messages to it are lost until its restart.
  void KillShard(uint32_t index);
  // A new one takes its place, which has only what it finds in snapshots.
  void RestartShard(uint32_t index, const SnapshotPlan& snapshots = {}, Power power = {},
                    uint64_t memory_limit = UINT64_MAX);
  Shard& shard(uint32_t index);

  // Gives a shard a slice of work or lets it commit, delivers one message or, with none due, lets a
  // tick pass.
  void Turn();
  void RunFor(Duration duration);
  // Throws if that takes a day of made-up time.
  void RunUntil(const std::function<bool()>& condition);
  // Runs until the call is done, and throws what it failed with.
  const Call& Await(const std::shared_ptr<const Call>& call);

  Duration now() const { return now_; }
  Duration longest_delay() const;
  uint64_t bytes_sent() const { return bytes_sent_; }
  const Mishaps& mishaps() const { return mishaps_; }

 private:
  struct Node;
  struct Parcel {
    Peer to;
    Envelope envelope;
  };

  bool Work(bool messages_due);
  void Post(Peer from, Peer to, const Message& message);

  ShardOptions options_;
  Random random_;
  Faults faults_;
  // The shards, then the sessions.
  std::vector<std::unique_ptr<Node>> nodes_;
  std::multimap<Duration, Parcel> parcels_;
  Duration now_{};
  uint64_t bytes_sent_ = 0;
  Mishaps mishaps_;
};

}  // namespace rowhouse

#endif  // TESTS_SUPPORT_NETWORK_H_
