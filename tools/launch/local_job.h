// A distributed training job, all on this machine.
#ifndef TOOLS_LAUNCH_LOCAL_JOB_H_
#define TOOLS_LAUNCH_LOCAL_JOB_H_

#include <optional>
#include <string>
#include <vector>

#include "ps/base/disk.h"
#include "ps/wire/endpoint.h"

namespace rowhouse {

struct LocalJob {
  int pservers = 1;
  int trainers = 1;
  // If it has, that process does what is said of trainer 0 here.
  bool has_scheduler = false;
  int readers = 0;
  // For every process. They must not say where a process stands in the job, nor name a summary.
  std::vector<std::string> train_flags = {};
  // Whether trainer 0 prints its training log on our stdout.
  bool shows_log = true;
  // Where to write the summary of the whole job, if anywhere.
  Path summary = {};
  // With snapshots, the job survives the restart of any process.
  bool has_snapshots = false;
  // Whether it survives that of a trainer even without them.
  bool trainers_rejoin = false;
  int max_restarts = 0;
  // Where the first process serves its metrics, if they do. The others take the next ports.
  std::optional<Endpoint> first_metrics = {};
};

// Runs each server, reader and trainer as a process of this program, on free loopback ports.
// Restarts and fails as Supervise does.
void RunLocalJob(const LocalJob& job);

}  // namespace rowhouse

#endif  // TOOLS_LAUNCH_LOCAL_JOB_H_
