#include "ps/log/backlog.h"

#include <algorithm>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

// Including the unused capacity of its buffer.
uint64_t MemoryOf(const Frame& frame) {
  return frame.bytes.size() + std::min<size_t>(frame.bytes.size(), 16 << 10) + 1024;
}

}  // namespace

void Backlog::Add(const Frame& frame) {
  frames_.push_back(frame);
  bytes_ += MemoryOf(frame);
  Trim();
}

void Backlog::Clear() { *this = {}; }

void Backlog::Trim() {
  uint64_t needed = keeps_all_for_ > Duration::zero() ? 0 : UINT64_MAX;
  for (const auto& [id, place] : followers_) needed = std::min(needed, place.next);
  for (; !frames_.empty() && (first_ < needed || bytes_ > kMostBytes); ++first_) {
    bytes_ -= MemoryOf(frames_.front());
    frames_.pop_front();
  }
  std::erase_if(followers_, [this](const auto& follower) { return follower.second.next < first_; });
}

void Backlog::Tick(Duration elapsed, Duration timeout) {
  keeps_all_for_ = std::max(keeps_all_for_ - elapsed, Duration::zero());
  for (auto& [id, place] : followers_) place.silence += elapsed;
  std::erase_if(followers_,
                [&](const auto& follower) { return follower.second.silence > timeout; });
  Trim();
}

std::optional<std::vector<Frame>> Backlog::After(uint64_t follower, uint64_t state, uint64_t head) {
  constexpr size_t kMostFramesAtOnce = 128;
  constexpr uint64_t kMostBytesAtOnce = 4 << 20;
  auto frame = state == head ? frames_.end() : std::ranges::find(frames_, state, &Frame::previous);
  if (frame == frames_.end() && state != head) return std::nullopt;
  if (followers_.size() == kMostFollowers && !followers_.contains(follower))
    Fail("it has {} followers, which is the limit; follow one of those", kMostFollowers);
  followers_[follower] = {first_ + (frame - frames_.begin())};
  std::vector<Frame> next;
  for (uint64_t bytes = 0;
       frame != frames_.end() && next.size() < kMostFramesAtOnce && bytes < kMostBytesAtOnce;
       ++frame)
    bytes += next.emplace_back(*frame).bytes.size();
  Trim();
  return next;
}

}  // namespace rowhouse
