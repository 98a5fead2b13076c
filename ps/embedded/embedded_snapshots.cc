#include "ps/embedded/embedded_snapshots.h"

#include <glog/logging.h>

#include "ps/base/interrupt.h"

namespace rowhouse {

// While only the disk is at work.
constexpr Duration kDiskPause = std::chrono::milliseconds(1);

EmbeddedSnapshots::EmbeddedSnapshots(const SnapshotPlan& plan, TableSet& tables)
    : manager_(plan, {}, tables),
      snapshots_(manager_, {.changes = [this] { return changes_; },
                            .age = [this] { return SystemClock().Now() - start_; }}),
      checkpoints_(snapshots_, {}, tables, [this] { NoteChange(); }) {
  snapshots_.Restore();
  thread_ = std::jthread([this](const std::stop_token& stop) { Maintain(stop); });
}

EmbeddedSnapshots::Lock EmbeddedSnapshots::LockTables() {
  const std::lock_guard first_in_line(queue_);
  return Lock(mutex_);
}

void EmbeddedSnapshots::WorkOrRest() {
  if (!manager_.Work() && manager_.busy()) std::this_thread::sleep_for(kDiskPause);
}

void EmbeddedSnapshots::AwaitIdle(Deadline& deadline) {
  for (; manager_.busy(); WorkOrRest()) deadline.Check();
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
