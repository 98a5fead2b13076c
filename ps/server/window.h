#ifndef PS_SERVER_WINDOW_H_
#define PS_SERVER_WINDOW_H_

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>

#include "ps/wire/server_report.h"

namespace rowhouse {

// Lets other threads watch a server. They touch nothing of its own: the loop makes a report between
// two messages, and only when one is asked for.
class ServerWindow {
 public:
  // For the loop. Between Open and Close it calls Turn at least once in every `timeout`, and hands
  // a report in if that returns true.
  void Open(Duration timeout);
  bool Turn();
  void HandIn(ServerReport report);
  void Close();

  // Whether the server takes clients. The loop sets it.
  std::atomic<bool> ready = false;

  // A report made after this call began. None if no loop runs, or it has stalled or takes too long.
  std::optional<ServerReport> Look(Duration patience);

  // For how long the loop has not turned, if that is over its timeout.
  std::optional<Duration> Stall() const;

 private:
  std::atomic<bool> open_ = false;
  std::atomic<Duration> timeout_{};
  std::atomic<Time> last_turn_{};
  // Looks are numbered. These are the latest that was asked, taken up by the loop, and answered.
  std::atomic<uint64_t> asked_ = 0;
  uint64_t taken_up_ = 0;
  uint64_t answered_ = 0;
  // For `answered_` and `report_`.
  std::mutex mutex_;
  std::condition_variable changed_;
  ServerReport report_;
};

}  // namespace rowhouse

#endif  // PS_SERVER_WINDOW_H_
