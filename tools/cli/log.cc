#include "tools/cli/log.h"

#include <fmt/format.h>
#include <glog/logging.h>

#include <algorithm>
#include <cstdio>
#include <utility>

namespace rowhouse {
namespace {

class PlainLog : public google::LogSink {
 public:
  explicit PlainLog(std::function<void(std::string_view, std::string_view)> print)
      : print_(std::move(print)) {}

  void send(google::LogSeverity severity, const char* /*path*/, const char* /*file*/, int /*line*/,
            const google::LogMessageTime& /*time*/, const char* text, size_t size) override {
    // glog itself prints a failed CHECK, with its place.
    if (severity == google::GLOG_FATAL) return;
    print_(severity == google::GLOG_INFO ? "note: " : "warning: ", {text, size});
  }

 private:
  const std::function<void(std::string_view, std::string_view)> print_;
};

}  // namespace

void RouteLog(std::function<void(std::string_view prefix, std::string_view text)> print) {
  // Never destroyed, as a thread may log while the process exits.
  static auto* const log = new PlainLog(std::move(print));
  FLAGS_stderrthreshold = google::GLOG_FATAL;
  if (!google::IsGoogleLoggingInitialized()) google::InitGoogleLogging("rowhouse");
  for (int severity = 0; severity < google::NUM_SEVERITIES; ++severity) {
    google::SetLogDestination(static_cast<google::LogSeverity>(severity), "");
  }
  google::AddLogSink(log);
}

void PrintLineToStderr(std::string_view prefix, std::string_view text) {
  std::string line = fmt::format("{}{}", prefix, text);
  std::replace(line.begin(), line.end(), '\n', ' ');
  line += '\n';
  std::fputs(line.c_str(), stderr);
}

}  // namespace rowhouse
