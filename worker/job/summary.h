// What came of a run.
#ifndef WORKER_JOB_SUMMARY_H_
#define WORKER_JOB_SUMMARY_H_

#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ps/base/current_job.h"
#include "ps/base/disk.h"
#include "ps/base/settings.h"
#include "worker/epoch_record.h"

namespace rowhouse {

struct Summary {
  struct Privacy {
    // NaN if it cannot be known.
    double epsilon = 0;
    double delta = 0;

    void Log() const;
  };

  uint64_t examples = 0;
  uint64_t rows_skipped = 0;
  double train_seconds = 0;
  Settings settings{};
  std::vector<EpochRecord> history{};
  // Of the whole job, up to the end of each pass or round that this process has seen, by its index.
  std::map<uint64_t, Traffic> traffic{};
  // For a report. Otherwise the history is the same whether or not the run was resumed.
  bool traffic_in_history = false;
  // A federated run has these instead, and may have reached a target in the last.
  std::optional<std::vector<EpochRecord>> rounds{};
  bool reached_target = false;
  std::optional<Privacy> privacy{};
  // What the process had used before, on other runs.
  double earlier_cpu_seconds = CpuSecondsBeforeJob();

  // With the CPU time of this process so far.
  std::string ToJson() const;
  // Writes that JSON, unless the path is empty.
  void Publish(const Path& file) const;
};

}  // namespace rowhouse

#endif  // WORKER_JOB_SUMMARY_H_
