// What a process shows at --metrics_endpoint. Those who work write here, and scrapes read.
#ifndef TOOLS_METRICS_MONITOR_H_
#define TOOLS_METRICS_MONITOR_H_

#include <mutex>
#include <optional>

#include "ps/server/window.h"
#include "ps/wire/counting_transport.h"

namespace rowhouse {

// A batch, or in a federated job a round.
struct TrainingStep {
  uint64_t examples = 0;
  // Summed over the examples.
  double loss = 0;
  Duration duration{};
};

// Counted from the start of the process.
struct TrainingFigures {
  uint64_t steps = 0;
  // Of the steps that may be shown.
  uint64_t examples = 0;
  double loss = 0;
  Histogram durations{};

  // The passes or rounds that are done, and the share of the run.
  uint64_t epochs = 0;
  double progress = 0;
  std::optional<double> test_accuracy{};
  // Those of a local run, which has no server to report them.
  Path snapshots{};
};

// For any thread.
class TrainingMeter {
 public:
  // `snapshots` may be empty.
  void Begin(const Path& snapshots);
  // Where the data are protected a step comes without its figures, for even its duration tells how
  // many examples were sampled.
  void AddStep(const std::optional<TrainingStep>& step);
  // `epochs` has a fraction while a pass is under way.
  void Reach(double epochs, uint32_t of);
  // NaN stands for no test.
  void Tested(double accuracy);

  // None before Begin.
  std::optional<TrainingFigures> Read() const;

 private:
  mutable std::mutex mutex_;
  bool begun_ = false;
  TrainingFigures figures_;
};

struct Monitor {
  ServerWindow server;
  TrainingMeter training;
  // A reader's messages.
  ByteCounts reader;
};

}  // namespace rowhouse

#endif  // TOOLS_METRICS_MONITOR_H_
