// Keeps a set of tables equal to a leader's, as a state machine: messages and time go in, and
// requests come out.
//
// It asks for the frames after its state, again and again. If it has none, or the leader no longer
// has those frames, it takes a live copy into tables beside those in use, and swaps them when that
// is whole. So readers see an earlier state until then, and never a part of a copy.
#ifndef PS_SERVER_FOLLOWER_H_
#define PS_SERVER_FOLLOWER_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "ps/log/live_copy.h"
#include "ps/server/options.h"
#include "ps/wire/codec.h"

namespace rowhouse {

class Follower {
 public:
  struct Hooks {
    // Whether tables may leave the set now, which they may not during a save.
    std::function<bool()> may_drop_tables = [] { return true; };
    // `removes` says that tables were dropped or replaced, or that a client has erased rows.
    std::function<void(bool removes)> changed = [](bool /*removes*/) {};
  };

  // No other follower may have the id.
  Follower(ShardOptions::Leader leader, ShardId shard, uint64_t id, TableSet& tables, Hooks hooks);

  // Throws InputError if the leader will never have this follower.
  void Handle(const Message& message, Time now);
  // Does what is due, and returns when to call it again.
  Time Poll(Time now);

  // Whether the tables are, or once were, a leader's.
  bool has_copy() const { return synced_ || !tables_.all().empty(); }
  // Whether it has had all that the leader had at some time since its start.
  bool has_synced() const { return synced_; }
  // Since it last had all that the leader had, or else since its start.
  Duration lag(Time now) const { return now - synced_at_.value_or(now); }
  // False once the leader has left a request unanswered for a second, as of the last Poll.
  bool hears_leader() const;

 private:
  void Ask(Time now);
  void TakeFrame(const Frame& frame);
  void TakeProgress(const wire::Progress& progress);
  void TakePiece(const wire::Progress& progress);
  void FinishCopy();
  void DropCopy();
  void Warn(const std::string& trouble);

  const ShardOptions::Leader leader_;
  const ShardId shard_;
  const uint64_t id_;
  TableSet& tables_;
  const Hooks hooks_;

  // The leader's state that `copy_` has reached, or without a copy the tables.
  std::optional<uint64_t> state_;
  std::unique_ptr<TableSet> copy_;
  // None once the copy has all its pieces.
  std::optional<CopyCursor> cursor_;

  // The number of the request that is unanswered, or 0.
  uint64_t awaited_ = 0;
  uint64_t requests_ = 0;
  Time now_{};
  Time asked_at_{};
  Time next_request_{};
  std::optional<Time> unanswered_since_;
  // For an answer. It grows on a slow link, where asking again would only add to the queue.
  Duration patience_{};
  std::optional<Time> synced_at_;
  bool synced_ = false;
  std::string trouble_;
};

}  // namespace rowhouse

#endif  // PS_SERVER_FOLLOWER_H_
