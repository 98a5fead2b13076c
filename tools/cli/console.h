#ifndef TOOLS_CLI_CONSOLE_H_
#define TOOLS_CLI_CONSOLE_H_

#include <memory>
#include <string_view>

#include "ps/wire/endpoint.h"
#include "tools/cli/flags.h"
#include "tools/cli/progress_bar.h"
#include "tools/metrics/monitor.h"
#include "worker/job/callbacks.h"

namespace rowhouse {

// To standard output, at once.
void PrintLine(std::string_view line);

// That of --metrics_endpoint, if any: resolved, and under the rule for listening beyond loopback.
std::optional<Endpoint> MetricsAddressOf(const CommandFlags& flags);

// Turns a job's events into the lines that the TagSpace benchmark prints and scripts parse, into a
// progress bar, and into metrics.
class Console final : public TrainCallbacks {
 public:
  // Serves any --metrics_endpoint until the process ends, so make only one.
  explicit Console(const CommandFlags& flags);

  void Started(Role role) override;
  void RunStarted(const JobPlan& plan, uint64_t rows_in_pass, bool is_trial) override;
  void PassStarted(uint32_t pass) override;
  void BatchDone(uint32_t pass, uint64_t batch, const Score& score) override;
  void PassDone(uint32_t pass, uint64_t last_batch, double mean_seconds) override;
  void StepTimed(const Score& score, Duration duration) override;
  void Tested(double accuracy) override;
  void RoundDone(const EpochRecord& round) override;
  ServerWindow* server_window() override {
    return monitor_ != nullptr ? &monitor_->server : nullptr;
  }
  ByteCounts* reader_bytes() override { return monitor_ != nullptr ? &monitor_->reader : nullptr; }

 private:
  void Reach(double epochs);

  // Null without --metrics_endpoint. It is never destroyed, since scrapes go on until the exit.
  Monitor* monitor_ = nullptr;
  // Null during a trial, which shows only its bar.
  const JobPlan* plan_ = nullptr;
  uint64_t batches_in_pass_ = 1;
  // Null without a terminal.
  std::unique_ptr<ProgressBar> bar_;
};

}  // namespace rowhouse

#endif  // TOOLS_CLI_CONSOLE_H_
