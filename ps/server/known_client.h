#ifndef PS_SERVER_KNOWN_CLIENT_H_
#define PS_SERVER_KNOWN_CLIENT_H_

#include <map>
#include <optional>
#include <vector>

#include "ps/server/combiner.h"
#include "ps/server/kept_replies.h"
#include "ps/server/sequence.h"
#include "ps/wire/codec.h"
#include "ps/wire/liveness.h"

namespace rowhouse {

// Pushes that wait for a rendezvous or a commit, and the messages that they point into.
struct HeldPushes {
  std::vector<Piece> pieces{};
  std::vector<Message> messages{};
  uint64_t bytes = 0;
  bool masked = false;
  // Why they were dropped. The client hears of it when its rendezvous ends.
  std::optional<Refusal> refusal{};
  // How many of the messages are in the log.
  size_t logged = 0;
};

// A shard's side of one client's session.
struct KnownClient {
  Liveness liveness;
  uint64_t id = 0;
  uint64_t incarnation = 0;
  Peer peer = 0;
  // Not 0 for a participant, which may join and leave without affecting the job.
  uint64_t round_token = 0;
  Sequence sequence{};
  KeptReplies replies{};
  // Its heartbeats come over a connection of their own.
  std::optional<Peer> heartbeat_peer{};
  // The current request waits: in a group, or for a snapshot, a checkpoint or the tier.
  bool waiting = false;
  // Once its rows have been asked of the tier: the prefetch that brings them, or 0.
  std::optional<uint64_t> prefetch{};
  // Its pushes are in the tables. A snapshot taken during its rendezvous has them, so a server that
  // is restored from it must not apply them again.
  bool pushed = false;
  HeldPushes held{};
  bool read_only = false;
  // It is from a snapshot, and has sent only heartbeats since.
  bool dormant = false;
  // The numbers of its latest calls that have begun, and finished, to change this shard's tables.
  uint64_t change_begun = 0;
  uint64_t change_finished = 0;
  // The request of its last kept reply that is in the log.
  uint64_t logged_reply = 0;
  // Its last request that needed the log.
  uint64_t last_change = 0;
};

using KnownClients = std::map<uint64_t, KnownClient>;

}  // namespace rowhouse

#endif  // PS_SERVER_KNOWN_CLIENT_H_
