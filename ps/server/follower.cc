#include "ps/server/follower.h"

#include <glog/logging.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "ps/base/fail.h"
#include "ps/server/leader.h"

namespace rowhouse {
namespace {

// A follower that has caught up waits this long, so that one request fetches many changes.
constexpr Duration kFollowerPause = std::chrono::milliseconds(20);
// After a request without an answer, or a change that could not be made.
constexpr Duration kFollowerRetry = std::chrono::seconds(1);
constexpr Duration kMostPatience = std::chrono::seconds(16);
constexpr Duration kNoticeableLag = std::chrono::seconds(10);

}  // namespace

Follower::Follower(ShardOptions::Leader leader, ShardId shard, uint64_t id, TableSet& tables,
                   Hooks hooks)
    : leader_(std::move(leader)),
      shard_(shard),
      id_(id),
      tables_(tables),
      hooks_(std::move(hooks)) {}

bool Follower::hears_leader() const {
  return now_ - unanswered_since_.value_or(now_) < kFollowerRetry;
}

void Follower::Warn(const std::string& trouble) {
  LOG_IF(WARNING, std::exchange(trouble_, trouble) != trouble)
      << "following " << leader_.name << ": " << trouble;
}

Time Follower::Poll(Time now) {
  now_ = now;
  if (!synced_at_) synced_at_ = now;
  if (now < next_request_) return next_request_;
  if (now - unanswered_since_.value_or(now) > kNoticeableLag)
    Warn("it does not answer; is it running?");
  if (copy_ == nullptr || cursor_) {
    Ask(now);
    return next_request_;
  }
  try {
    FinishCopy();
  } catch (const Error& error) {
    Warn(error.what());
    DropCopy();
  }
  return now;
}

void Follower::Ask(Time now) {
  patience_ = std::clamp(awaited_ != 0 ? 2 * patience_ : patience_, kFollowerRetry, kMostPatience);
  if (!unanswered_since_) unanswered_since_ = now;
  Builder builder;
  const wire::CopyPlace place = ToPlace(cursor_.value_or(CopyCursor()));
  const auto follow = wire::CreateFollow(builder, !state_, state_.value_or(0),
                                         cursor_ ? &place : nullptr, shard_.index, shard_.count);
  leader_.link->Send(
      0, EncodeRequest(builder, {.client = id_, .sequence = awaited_ = ++requests_}, follow));
  asked_at_ = now;
  next_request_ = now + patience_;
}

void Follower::FinishCopy() {
  if (!copy_->FinishRestore()) return;
  if (!hooks_.may_drop_tables()) {
    next_request_ = now_ + kFollowerPause;
    return;
  }
  LOG_IF(INFO, !synced_ && !tables_.all().empty())
      << "the tables of " << leader_.name << " replace those that this server has restored";
  tables_.Swap(*copy_);
  copy_ = nullptr;
  synced_ = true;
  synced_at_ = asked_at_;
  hooks_.changed(/*removes=*/true);
  LOG(INFO) << "took a copy of " << leader_.name;
}

void Follower::Handle(const Message& message, Time now) {
  now_ = now;
  const std::optional<Frame> frame = ToFrame(message.owner, message.bytes);
  const wire::Reply* reply = nullptr;
  try {
    reply = frame ? nullptr : &DecodeReply(message);
  } catch (const Error& error) {
    Fail<InputError>("cannot follow {}: {}", leader_.name, error.what());
  }
  const wire::Refusal* refusal = reply != nullptr ? reply->body_as_Refusal() : nullptr;
  if (refusal != nullptr && refusal->fault() == wire::Fault::Input)
    Fail<InputError>("cannot follow {}: {}", leader_.name, refusal->text()->string_view());
  unanswered_since_.reset();
  if (awaited_ == 0) return;
  next_request_ = now + patience_;
  try {
    if (frame) return TakeFrame(*frame);
    if (reply->sequence() != awaited_) return;
    awaited_ = 0;
    patience_ = 4 * (now - asked_at_);
    next_request_ = now + kFollowerPause;
    if (refusal != nullptr && refusal->fault() == wire::Fault::Timeout) return;
    if (refusal != nullptr) throw Error(refusal->text()->str());
    if (const wire::Progress* progress = reply->body_as_Progress()) TakeProgress(*progress);
  } catch (const Error& error) {
    // The same change is asked for again, and making it twice does no harm.
    Warn(error.what());
    awaited_ = 0;
    next_request_ = now + kFollowerRetry;
  }
}

void Follower::TakeFrame(const Frame& frame) {
  if (frame.previous != state_) return;
  if (copy_ != nullptr) {
    LoadFrame(frame, shard_, *copy_);
  } else if (DropsTables(frame) && !hooks_.may_drop_tables()) {
    awaited_ = 0;
    next_request_ = now_ + kFollowerPause;
    return;
  } else {
    CheckRoomFor(frame, tables_);
    hooks_.changed(RemovesRows(frame));
    ReplayFrame(frame, shard_, tables_);
  }
  state_ = frame.id;
}

void Follower::TakeProgress(const wire::Progress& progress) {
  if (!state_) {
    // A leader that was restarted without its tables must not wipe out the last copy of them.
    if (progress.blank() && !tables_.all().empty())
      Fail("it has no tables, so these stay as they are until it has any");
    copy_ = tables_.NewReplacement();
    state_ = progress.head();
  }
  next_request_ = now_;
  if (progress.lost()) return DropCopy();
  if (progress.head() != state_) return;
  if (copy_ == nullptr) {
    synced_at_ = asked_at_;
    next_request_ = now_ + kFollowerPause;
    trouble_.clear();
  } else if (progress.has_piece()) {
    TakePiece(progress);
  }
}

void Follower::TakePiece(const wire::Progress& progress) {
  const std::span<const uint8_t> sent = Elements(progress.piece());
  // A copy, which is aligned.
  const std::vector<uint8_t> bytes(sent.begin(), sent.end());
  const std::optional<Frame> frame = ToFrame(nullptr, bytes);
  try {
    if (!bytes.empty() && !frame) Fail("a piece of its copy is malformed");
    if (frame) LoadFrame(*frame, shard_, *copy_);
  } catch (const Error&) {
    DropCopy();
    throw;
  }
  cursor_ = ToCursor(progress.rest());
}

void Follower::DropCopy() {
  copy_ = nullptr;
  state_.reset();
  cursor_.reset();
}

}  // namespace rowhouse
