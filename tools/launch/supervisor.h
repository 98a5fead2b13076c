// Running several Rowhouse processes as if they were one.
#ifndef TOOLS_LAUNCH_SUPERVISOR_H_
#define TOOLS_LAUNCH_SUPERVISOR_H_

#include <optional>
#include <span>

#include "tools/launch/child.h"

namespace rowhouse {

struct Supervision {
  // In all, of restartable children that a signal has ended.
  int max_restarts = 0;
  // In a job with snapshots, the index of the child that has one taken on SIGTERM, and then exits.
  // It alone is passed our SIGTERM.
  std::optional<size_t> coordinator = {};
  // Every child's process id is logged if this is set, or there is a coordinator.
  bool logs_pids = false;
};

// Starts the children, waits for them all, and returns the CPU seconds that they used. Their logs
// go to our stderr; a line that several of them print is shown once.
//
// When one fails, the rest are ended, and the failure that caused the others is thrown: as an
// InputError if that child found wrong input. No child is left, however this ends.
//
// A job with restartable children is complete once any child exits with 0, since one that was
// restarted at the very end finds nobody left to join. The rest are given a moment, and ended.
double Supervise(std::span<const ChildSpec> specs, const Supervision& supervision);

}  // namespace rowhouse

#endif  // TOOLS_LAUNCH_SUPERVISOR_H_
