#ifndef TOOLS_CLI_PROGRESS_BAR_H_
#define TOOLS_CLI_PROGRESS_BAR_H_

#include <glog/logging.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "models/model.h"
#include "ps/base/clock.h"

namespace rowhouse {

// The terminal's last line: how far the training is, its rate, its loss and the time left. It gives
// way to the log by itself, and is gone once it is destroyed. One thread calls it; any may log.
class ProgressBar final : private google::LogSink {
 public:
  // Null unless standard error is a terminal that we can keep tidy.
  static std::unique_ptr<ProgressBar> OnTerminal(uint32_t passes, uint64_t rows_in_pass,
                                                 const char* unit);

  ProgressBar(uint32_t passes, uint64_t rows_in_pass, const char* unit);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() override;

  void StartPass(uint32_t pass);
  // Takes a batch's score, and shows the bar.
  void Advance(const Score& score);

  // Until the next Advance.
  void Erase();
  // Erases it if standard output goes to the terminal too.
  void MakeWayForOutput();

 private:
  void send(google::LogSeverity severity, const char* path, const char* file, int line,
            const google::LogMessageTime& time, const char* text, size_t size) override;

  std::string Line(Time now) const;

  const uint32_t passes_;
  const uint64_t rows_in_pass_;
  const char* const unit_;
  const bool shares_terminal_;

  Time start_;
  uint64_t rows_ = 0;  // since then
  uint32_t pass_ = 0;
  Score pass_score_;
  Time next_update_;
  std::string line_;

  std::mutex mutex_;  // for shown_ and the terminal
  bool shown_ = false;
};

}  // namespace rowhouse

#endif  // TOOLS_CLI_PROGRESS_BAR_H_
