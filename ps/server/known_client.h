#ifndef PS_SERVER_KNOWN_CLIENT_H_
#define PS_SERVER_KNOWN_CLIENT_H_

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ps/server/combiner.h"
#include "ps/server/kept_replies.h"
#include "ps/snapshot/checkpoint_command.h"
#include "ps/snapshot/command.h"
#include "ps/wire/codec.h"
#include "ps/wire/limits.h"
#include "ps/wire/liveness.h"

namespace rowhouse {

// What a request came to, less the rows that it pulled.
struct Outcome {
  std::optional<Refusal> refusal{};
  std::shared_ptr<const std::vector<std::string>> payloads{};
  std::shared_ptr<const SnapshotList> list{};
  std::shared_ptr<const CheckpointReply> checkpoint{};
};

// The order of one client's requests. Each is carried out once and in turn: a repeat is answered
// from its outcome, and one that overtakes a lost request is dropped, to be sent again.
class Sequence {
 public:
  uint64_t answered() const { return answered_; }
  uint64_t received() const { return answered_ + backlog_.size(); }

  // Queues the request if it is the next, and within the window.
  void Offer(uint64_t number, const Message& request) {
    const bool room = backlog_.size() < kWindowRequests && backlog_bytes_ <= 2 * kWindowBytes;
    if (number != received() + 1 || !room) return;
    backlog_.push_back(request);
    backlog_bytes_ += request.bytes.size();
  }

  // The request whose turn it is, or null.
  const Message* Current() const { return backlog_.empty() ? nullptr : &backlog_.front(); }

  void Finish(Outcome outcome) {
    backlog_bytes_ -= backlog_.front().bytes.size();
    backlog_.pop_front();
    ++answered_;
    outcomes_.push_front(std::move(outcome));
    if (outcomes_.size() > kWindowRequests) outcomes_.pop_back();
  }

  // Counts all requests up to `number` as carried out, as those of a restored client were.
  void SkipTo(uint64_t number, const Outcome& outcome = {}) {
    const uint64_t skipped = std::min<uint64_t>(number - answered_, kWindowRequests);
    outcomes_.insert(outcomes_.begin(), skipped, outcome);
    outcomes_.resize(std::min(outcomes_.size(), kWindowRequests));
    answered_ = number;
    backlog_.clear();
    backlog_bytes_ = 0;
  }

  // Null unless the request was answered so lately that the client may still be waiting.
  const Outcome* OutcomeOf(uint64_t number) const {
    if (number > answered_ || answered_ - number >= outcomes_.size()) return nullptr;
    return &outcomes_[answered_ - number];
  }

 private:
  uint64_t answered_ = 0;
  std::deque<Message> backlog_;
  size_t backlog_bytes_ = 0;
  std::deque<Outcome> outcomes_;
};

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

struct KnownClient {
  Liveness liveness;
  uint64_t id = 0;
  uint64_t incarnation = 0;
  Peer peer = 0;
  // Not 0 for a participant, whose coming and going is nothing to the job.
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
