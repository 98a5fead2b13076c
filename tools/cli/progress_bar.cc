#include "tools/cli/progress_bar.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace rowhouse {
namespace {

constexpr Duration kUpdateInterval = std::chrono::milliseconds(100);
constexpr const char* kEraseLine = "\r\x1b[K";

// A program such as `tee` may pass our lines on to the terminal at any moment.
bool OutputIsPiped() {
  struct stat status {};
  return fstat(STDOUT_FILENO, &status) == 0 &&
         (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

size_t TerminalColumns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string ShowTime(double seconds) {
  const int64_t whole = std::llround(seconds);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

std::unique_ptr<ProgressBar> ProgressBar::OnTerminal(uint32_t passes, uint64_t rows_in_pass,
                                                     const char* unit) {
  const char* kind = std::getenv("TERM");
  const bool is_dumb = kind != nullptr && std::string_view(kind) == "dumb";
  if (isatty(STDERR_FILENO) == 0 || is_dumb || OutputIsPiped()) return nullptr;
  return std::make_unique<ProgressBar>(passes, rows_in_pass, unit);
}

ProgressBar::ProgressBar(uint32_t passes, uint64_t rows_in_pass, const char* unit)
    : passes_(passes),
      rows_in_pass_(std::max<uint64_t>(rows_in_pass, 1)),
      unit_(unit),
      shares_terminal_(isatty(STDOUT_FILENO) != 0) {
  // glog calls the newest sink first, so this one hears of a line before it is printed.
  google::AddLogSink(this);
}

ProgressBar::~ProgressBar() {
  google::RemoveLogSink(this);
  Erase();
}

void ProgressBar::StartPass(uint32_t pass) {
  MakeWayForOutput();
  if (rows_ == 0) start_ = SystemClock().Now();
  pass_ = pass;
  pass_score_ = {};
}

void ProgressBar::Advance(const Score& score) {
  rows_ += score.examples;
  pass_score_ += score;
  const Time now = SystemClock().Now();
  const std::scoped_lock lock(mutex_);
  if (now >= next_update_) {
    next_update_ = now + kUpdateInterval;
    // A line that wrapped could not be erased.
    line_ = kEraseLine + Line(now).substr(0, TerminalColumns() - 1);
  } else if (shown_) {
    return;
  }
  std::fputs(line_.c_str(), stderr);
  shown_ = true;
}

void ProgressBar::Erase() {
  const std::scoped_lock lock(mutex_);
  if (shown_) std::fputs(kEraseLine, stderr);
  shown_ = false;
}

void ProgressBar::MakeWayForOutput() {
  if (shares_terminal_) Erase();
}

void ProgressBar::send(google::LogSeverity /*severity*/, const char* /*path*/, const char* /*file*/,
                       int /*line*/, const google::LogMessageTime& /*time*/, const char* /*text*/,
                       size_t /*size*/) {
  Erase();
}

std::string ProgressBar::Line(Time now) const {
  constexpr size_t kCells = 14;
  const auto examples = static_cast<double>(pass_score_.examples);
  const auto rows_in_pass = static_cast<double>(rows_in_pass_);
  const double passes_done = pass_ + std::min(examples / rows_in_pass, 1.0);
  const double done = passes_done / passes_;
  const double rate = static_cast<double>(rows_) / std::max(ToSeconds(now - start_), 1e-6);
  return fmt::format("[{:{}}] {:3.0f}%  {} {}/{}  {:.0f} rows/s  loss {:.4f}  {} left",
                     std::string(static_cast<size_t>(done * kCells), '#'), kCells, 100 * done,
                     unit_, pass_ + 1, passes_, rate, pass_score_.loss / examples,
                     ShowTime((passes_ - passes_done) * rows_in_pass / rate));
}

}  // namespace rowhouse
