// The ordered changes of one shard's tables: to its disk, and to its followers.
//
// Goals: a commit that has returned is replayed after a crash, whole, over the last snapshot; a
// follower sees only what is committed; it costs nothing without a disk or a follower.
// Non-goals: sessions and acknowledgements, which are its owner's.
#ifndef PS_LOG_CHANGE_LOG_H_
#define PS_LOG_CHANGE_LOG_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ps/log/backlog.h"
#include "ps/log/frame.h"
#include "ps/log/segments.h"

namespace rowhouse {

// Where a log's files are, and how to treat them.
struct LogFolder {
  FileSystem files;
  Path path;
  Durability durability = Durability::kNothing;
  // What follows damage is set aside, where it would otherwise stop the start.
  bool accepts_loss = false;
  bool read_only = false;
};

class ChangeLog {
 public:
  // The tables must outlive it. No other run may have the seed.
  ChangeLog(TableSet& tables, ShardId shard, uint64_t seed);
  ChangeLog(const ChangeLog&) = delete;
  ChangeLog& operator=(const ChangeLog&) = delete;
  ~ChangeLog();

  // Replays the folder's log over tables that are at that position, and returns the number of
  // commits. Throws InputError, and changes no file, if the log is damaged before its tail.
  uint64_t Recover(LogFolder folder, LogPosition from,
                   const std::function<void(std::string_view sessions)>& take_sessions);
  // Whether that replay has dropped a table or erased a row.
  bool replayed_removal() const { return replayed_removal_; }
  // For a follower that becomes the leader, or fails to. Unless it is kNothing, a snapshot must
  // follow.
  void SetDurability(Durability durability);

  bool durable() const { return segments_.has_value(); }
  bool has_uncommitted() const { return !writer_.empty() || !uncommitted_.empty(); }
  // Writes the changes so far as one commit, with what the owner says of its sessions. If it
  // returns false they stay, and the next call, which must have no sessions, tries them again.
  bool Commit(std::string_view sessions = {});
  // What to tell whoever made those changes.
  std::string UncommittedText() const;
  // Why changes cannot be committed now, if they cannot.
  const std::string& failure() const { return failure_; }
  // Throws unless a push of about that size can be committed. Call it before the tables change.
  void CheckRoom(uint64_t bytes) const;

  // The tables were replaced. Until a snapshot has them, nothing can be committed.
  bool needs_snapshot() const { return needs_snapshot_; }
  // Whether replaying it would take longer than a snapshot.
  bool is_long() const;
  // After a commit: the position of a snapshot that begins now.
  LogPosition BeginSnapshot();
  // `failure` is empty if it was saved.
  void EndSnapshot(const std::string& failure);

  // For a follower, and only if all is committed: as Backlog::After, and without a state, from now.
  std::optional<std::vector<Frame>> Follow(uint64_t follower, std::optional<uint64_t> state);
  uint64_t state() const { return writer_.state(); }
  size_t followers() const { return backlog_.followers(); }
  void Tick(Duration elapsed, Duration timeout);

 private:
  void Sealed(Frame frame);
  void Replaced();
  void Record(bool records);
  void Reopen(uint64_t first_commit, const LogEnd& end) const;

  TableSet& tables_;
  const ShardId shard_;
  FrameWriter writer_;
  bool records_ = false;
  Backlog backlog_;

  std::optional<LogFolder> folder_;
  std::optional<SegmentWriter> segments_;
  uint64_t next_commit_ = 0;
  // The frames that are sealed but not written. After a failure their commit has its number
  // already.
  std::vector<Frame> uncommitted_;
  std::string failure_;
  bool needs_snapshot_ = false;
  bool replayed_removal_ = false;

  // The commits at which the last whole snapshot began, and the last of any.
  uint64_t saved_commit_ = 0;
  uint64_t saving_commit_ = 0;
  uint64_t bytes_since_snapshot_ = 0;
};

}  // namespace rowhouse

#endif  // PS_LOG_CHANGE_LOG_H_
