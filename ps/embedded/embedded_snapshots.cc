#include "ps/embedded/embedded_snapshots.h"

#include <glog/logging.h>

#include <algorithm>
#include <condition_variable>

#include "ps/base/interrupt.h"
#include "ps/server/first_error.h"

namespace rowhouse {

// The sleep between polls while a snapshot only waits for the disk.
constexpr Duration kDiskPause = std::chrono::milliseconds(1);

EmbeddedSnapshots::EmbeddedSnapshots(const SnapshotPlan& plan, TableSet& tables, ChangeLog& log,
                                     bool read_only)
    : log_(log),
      manager_(plan, {}, tables),
      snapshots_(manager_, log,
                 {.changes = [this] { return changes_; },
                  .age = [this] { return SystemClock().Now() - start_; }}),
      checkpoints_(snapshots_, {}, tables, [this] { ++changes_; }) {
  snapshots_.Restore();
  LogFolder folder = snapshots_.log_folder();
  folder.read_only = read_only;
  if (snapshots_.Replay(folder, [](std::string_view /*sessions*/) {}) && !read_only) ++changes_;
  thread_ = std::jthread([this](const std::stop_token& stop) { Maintain(stop); });
}

EmbeddedSnapshots::Lock EmbeddedSnapshots::LockTables() {
  const std::lock_guard first_in_line(queue_);
  return Lock(mutex_);
}

void EmbeddedSnapshots::Change(uint64_t bytes, const std::function<void()>& change) {
  if (log_.needs_snapshot()) snapshots_.SaveLast();  // A restore has left the tables unsaved.
  if (!log_.failure().empty()) log_.Commit();
  log_.CheckRoom(bytes);
  ++changes_;
  FirstError first_error;
  // A push that is refused in part has changed something too.
  first_error.Keep(change);
  if (!log_.Commit()) throw Error(log_.UncommittedText());
  first_error.Throw();
}

void EmbeddedSnapshots::AwaitIdle(Deadline& deadline) {
  while (manager_.busy()) {
    deadline.Check();
    if (!manager_.Work() && manager_.busy()) std::this_thread::sleep_for(kDiskPause);
  }
}

CheckpointReply EmbeddedSnapshots::Run(const CheckpointCommand& command, Deadline& deadline) {
  for (;;) {
    if (std::optional<CheckpointReply> reply = checkpoints_.Run(command)) return std::move(*reply);
    try {
      AwaitIdle(deadline);
    } catch (...) {
      checkpoints_.Run({CheckpointCommand::Kind::kRelease});  // The command is abandoned.
      throw;
    }
  }
}

void EmbeddedSnapshots::SaveLast() {
  try {
    if (changes_ > 0) snapshots_.SaveLast();
  } catch (const UncleanStop&) {
    Fail("the last snapshot failed, so the latest changes are only in memory: {}",
         snapshots_.last_failure());
  }
}

void EmbeddedSnapshots::Maintain(const std::stop_token& stop) {
  const Duration idle_pause =
      std::min<Duration>(manager_.plan().pace.interval, std::chrono::milliseconds(250));
  std::mutex unshared;
  std::unique_lock resting(unshared);
  std::condition_variable_any sleeper;
  for (Duration pause = idle_pause;
       !sleeper.wait_for(resting, stop, pause, [&] { return stop.stop_requested(); });) {
    const Lock lock = LockTables();
    const Time start = SystemClock().Now();
    try {
      if (manager_.busy()) manager_.Work();
      checkpoints_.Poll();
    } catch (const std::exception& error) {
      LOG(WARNING) << "a snapshot failed: " << error.what();
    }
    // The caller gets the tables for as long as a slice had them.
    pause = manager_.busy() ? std::max(kDiskPause, SystemClock().Now() - start) : idle_pause;
  }
}

}  // namespace rowhouse
