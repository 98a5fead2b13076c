#include "ps/log/change_log.h"

#include <glog/logging.h>

#include <algorithm>
#include <utility>

#include "ps/base/fail.h"
#include "ps/base/random.h"

namespace rowhouse {

// Larger records start a new frame, so that no growing buffer has to copy them.
constexpr size_t kUsualFrameBytes = 16 << 10;
// For followers to come back to a server that was restarted.
constexpr Duration kGraceAfterRestart = std::chrono::seconds(5);

ChangeLog::ChangeLog(TableSet& tables, ShardId shard, uint64_t seed)
    : tables_(tables),
      shard_(shard),
      writer_(kUsualFrameBytes, seed, [this](Frame frame) { Sealed(std::move(frame)); }) {
  tables_.on_replaced([this] { Replaced(); });
}

ChangeLog::~ChangeLog() {
  tables_.on_replaced(nullptr);
  tables_.set_sink(nullptr);
}

void ChangeLog::Record(bool records) {
  records_ = records;
  tables_.set_sink(records ? &writer_ : nullptr);
}

void ChangeLog::Sealed(Frame frame) {
  durable() ? uncommitted_.push_back(std::move(frame)) : backlog_.Add(frame);
}

void ChangeLog::Replaced() {
  writer_.Skip();
  backlog_.Clear();
  Record(durable());
  if (!segments_) return;
  segments_->End();
  uncommitted_.clear();
  failure_.clear();
  needs_snapshot_ = true;
  // A gap, so that nothing after it is ever replayed over an earlier snapshot.
  ++next_commit_;
}

uint64_t ChangeLog::Recover(LogFolder folder, LogPosition from,
                            const std::function<void(std::string_view)>& take_sessions) {
  const auto& [files, path, durability, accepts_loss, read_only] =
      folder_.emplace(std::move(folder));
  const bool is_durable = durability != Durability::kNothing;
  if (is_durable && (from.commit > 0 || HasCommitsFrom(files, path, 0)))
    backlog_.KeepFor(kGraceAfterRestart);
  const LogEnd end = ReadLog(files, path, from, [&](const Frame& frame) {
    bytes_since_snapshot_ += frame.bytes.size();
    if (!frame.sessions.empty()) return take_sessions(frame.sessions);
    ReplayFrame(frame, shard_, tables_);
    replayed_removal_ |= RemovesRows(frame);
    backlog_.Add(frame);
  });
  if (!end.damage.empty() && !accepts_loss) {
    Fail<InputError>(
        "the log cannot be replayed, and nothing was deleted: {}. Put the file back, or start "
        "`rowhouse serve` once with $accept_loss to go on without the changes after that",
        end.damage);
  }
  LOG_IF(WARNING, !end.damage.empty()) << "going on without the rest of the log: " << end.damage;
  LOG_IF(INFO, end.torn_bytes > 0)
      << "the log ends in " << end.torn_bytes << " bytes of a commit that a crash has cut short";
  saved_commit_ = from.commit;
  next_commit_ = end.position.commit;
  writer_.set_state(end.position.state);
  if (!read_only) Reopen(from.commit, end);
  if (is_durable) segments_.emplace(files, path, durability);
  Record(is_durable);
  return next_commit_ - from.commit;
}

// Prepares the files so that the next start replays exactly the commits that this one did.
void ChangeLog::Reopen(uint64_t first_commit, const LogEnd& end) const {
  const auto& [files, path, durability, accepts_loss, read_only] = folder_.value();
  for (const uint64_t first : ListSegments(files, path)) {
    const Path segment = SegmentPath(path, first);
    if (first >= next_commit_ && !end.damage.empty()) {
      files.Rename(segment, path / fmt::format("aside_{}_{:016x}", segment.filename().native(),
                                               UniqueNumber()));
    } else if (first >= first_commit && durability == Durability::kPowerCut) {
      files.SyncFile(segment);  // A process that was killed may not have got to that.
    }
  }
  // An empty segment marks where the one before it ends.
  const bool is_torn_at_start = end.torn_bytes > 0 && files.Exists(SegmentPath(path, next_commit_));
  if (!end.damage.empty() || is_torn_at_start)
    SegmentWriter(files, path, Durability::kPowerCut).Begin(next_commit_);
}

void ChangeLog::SetDurability(Durability durability) {
  segments_.reset();
  needs_snapshot_ = false;
  failure_.clear();
  if (durability != Durability::kNothing)
    segments_.emplace(folder_.value().files, folder_.value().path, durability);
  Replaced();
}

std::string ChangeLog::UncommittedText() const {
  return Spell(
      "the change was made but is not in the log, so a crash would undo it; make room in "
      "$snapshot_dir: {}",
      failure_);
}

bool ChangeLog::Commit(std::string_view sessions) {
  if (!segments_ || needs_snapshot_) return !needs_snapshot_;
  if (failure_.empty()) {
    writer_.Seal();
    if (!sessions.empty()) uncommitted_.push_back(FrameOfSessions(writer_.state(), sessions));
    if (uncommitted_.empty()) return true;
    ++next_commit_;
  }
  try {
    segments_->Write(next_commit_ - 1, uncommitted_);
  } catch (const Error& error) {
    LOG_IF(WARNING, failure_.empty())
        << "no table can change until the log can be written: " << error.what();
    failure_ = error.what();
    return false;
  }
  // A snapshot has begun while the commit waited.
  if (saving_commit_ == next_commit_) segments_->End();
  failure_.clear();
  for (const Frame& frame : uncommitted_) {
    bytes_since_snapshot_ += frame.bytes.size();
    if (frame.sessions.empty()) backlog_.Add(frame);
  }
  uncommitted_.clear();
  return true;
}

void ChangeLog::CheckRoom(uint64_t bytes) const {
  // A row's record has its optimiser's state too, and a step may evict.
  constexpr uint64_t kSpareBytes = 1 << 20;
  if (!durable()) return;
  const FileSystem& files = folder_.value().files;
  const Path& path = folder_.value().path;
  const std::optional<uint64_t> free_bytes = files.FreeBytes(path);
  // An open segment would go on taking writes that nobody can read.
  if (!free_bytes && !files.Exists(path))
    Fail("nothing was changed, since the log's folder {} is gone; put it back", path.native());
  const bool is_full = free_bytes.value_or(UINT64_MAX) < 4 * bytes + kSpareBytes;
  if (!is_full && failure_.empty()) return;
  Fail("nothing was changed, since the log cannot be written; make room in $snapshot_dir: {}",
       failure_.empty() ? "the disk of " + path.native() + " is full" : failure_);
}

bool ChangeLog::is_long() const {
  constexpr uint64_t kLeastBytes = 1 << 30;
  const uint64_t in_memory =
      tables_.bytes() + (tables_.tier() != nullptr ? tables_.tier()->cache_bytes() : 0);
  return bytes_since_snapshot_ > std::max(kLeastBytes, 4 * in_memory);
}

LogPosition ChangeLog::BeginSnapshot() {
  records_ ? writer_.Seal() : writer_.Skip();
  if (segments_) segments_->End();
  bytes_since_snapshot_ = 0;
  saving_commit_ = next_commit_;
  return {next_commit_, writer_.state()};
}

// The log is kept from the snapshot before, so that a damaged snapshot loses nothing.
void ChangeLog::EndSnapshot(const std::string& failure) {
  if (needs_snapshot_ && saving_commit_ == next_commit_) {
    failure_ = failure;
    needs_snapshot_ = !failure.empty();
  }
  if (!failure.empty()) return;
  const uint64_t kept = std::exchange(saved_commit_, saving_commit_);
  const LogFolder& folder = folder_.value();
  try {
    for (const uint64_t first : ListSegments(folder.files, folder.path)) {
      if (first < kept) folder.files.Remove(SegmentPath(folder.path, first));
    }
  } catch (const Error& error) {
    LOG(WARNING) << "the log was not trimmed: " << error.what();
  }
}

std::optional<std::vector<Frame>> ChangeLog::Follow(uint64_t follower,
                                                    std::optional<uint64_t> state) {
  records_ ? writer_.Seal() : writer_.Skip();
  std::optional<std::vector<Frame>> frames =
      backlog_.After(follower, state.value_or(writer_.state()), writer_.state());
  if (frames && !records_) Record(true);
  return frames;
}

void ChangeLog::Tick(Duration elapsed, Duration timeout) {
  backlog_.Tick(elapsed, timeout);
  if (records_ && !durable() && backlog_.followers() == 0) Replaced();
}

}  // namespace rowhouse
