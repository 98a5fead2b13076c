#ifndef PS_LOG_BACKLOG_H_
#define PS_LOG_BACKLOG_H_

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "ps/base/clock.h"
#include "ps/log/frame.h"

namespace rowhouse {

// The latest frames, for as long as some follower lacks them, and up to a limit. A follower that
// falls further behind starts again from a copy, so none can hold up the leader or swell it.
class Backlog {
 public:
  static constexpr uint64_t kMostBytes = 64 << 20;
  static constexpr size_t kMostFollowers = 64;

  void Add(const Frame& frame);
  // Forgets the followers too.
  void Clear();

  // Keeps all frames for that long, for the followers of a server that is being restarted.
  void KeepFor(Duration time) { keeps_all_for_ = time; }
  // Forgets the followers that have been silent for so long.
  void Tick(Duration elapsed, Duration timeout);
  size_t followers() const { return followers_.size(); }

  // Notes that a follower's tables are in that state, and returns the next frames, as many as it
  // should be sent at once. Returns nothing if they are gone. `head` is the last frame's id. Throws
  // Error at the limit of followers.
  std::optional<std::vector<Frame>> After(uint64_t follower, uint64_t state, uint64_t head);

 private:
  struct Place {
    // The number of the first frame that it lacks.
    uint64_t next = 0;
    Duration silence{};
  };

  void Trim();

  std::deque<Frame> frames_;
  // The number of the first.
  uint64_t first_ = 0;
  uint64_t bytes_ = 0;
  std::map<uint64_t, Place> followers_;
  Duration keeps_all_for_{};
};

}  // namespace rowhouse

#endif  // PS_LOG_BACKLOG_H_
