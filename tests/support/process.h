// Real processes for tests. Depend on //tests/support:process, which brings the binary along.
#ifndef TESTS_SUPPORT_PROCESS_H_
#define TESTS_SUPPORT_PROCESS_H_

#include <sys/types.h>

#include <functional>
#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "ps/base/clock.h"
#include "ps/base/descriptor.h"
#include "ps/base/disk.h"
#include "tests/support/leash.h"

namespace rowhouse {

// Long enough for a loaded machine: only a hang should reach it.
inline constexpr Duration kTestDeadline = std::chrono::seconds(120);

// Polls until the condition holds, and returns false if the deadline comes first.
bool Eventually(const std::function<bool()>& condition, Duration deadline = kTestDeadline);

// "127.0.0.1:PORT", for a server to listen on. The port stays reserved until this program ends, so
// tests that run in parallel never get the same one.
std::string FreeEndpoint();

// The absolute path of the `rowhouse` binary.
Path RowhouseBinary();

struct ProcessOptions {
  Path program = RowhouseBinary();
  // The working folder; ours if empty.
  Path folder = {};
  // All of its standard input.
  std::string input = {};
  // Added to our own.
  std::map<std::string, std::string> environment = {};
  // Unless it is 0, the process blocks after this many bytes of stdout until it is released: for a
  // test that must catch it under way. See Leash.
  size_t leash = 0;
};

struct ProcessResult {
  // As a shell gives it: the exit status, or 128 + the signal.
  int status = 0;
  std::string out;
  std::string err;
  // Never less than what the test itself held when it started the process.
  size_t peak_bytes = 0;
  double cpu_seconds = 0;
};

std::ostream& operator<<(std::ostream& stream, const ProcessResult& result);

// A running program, in a process group of its own, which is killed on destruction. A wait that
// fails throws an Error that holds the output so far.
class Process {
 public:
  explicit Process(const std::vector<std::string>& arguments, const ProcessOptions& options = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }
  bool Running();
  void Signal(int signal);
  // Of a process on a leash. Signal and Wait release it too.
  bool Held() const { return leash_ && leash_->taut(); }
  void Release() const;

  // The whole lines of its stdout so far, and then those of its stderr.
  std::string Output() const;
  // Returns once stdout or stderr contains the text.
  void WaitForOutput(std::string_view text, Duration deadline = kTestDeadline);
  ProcessResult Wait(Duration deadline = kTestDeadline);

 private:
  std::string Stdout() const;
  [[noreturn]] void FailWaiting(std::string_view awaited) const;

  std::optional<Leash> leash_;
  Descriptor out_;
  Descriptor err_;
  pid_t pid_;
  std::optional<ProcessResult> result_;
};

// Runs `rowhouse ARGUMENTS`, or options.program, to its end.
inline ProcessResult RunProcess(const std::vector<std::string>& arguments,
                                const ProcessOptions& options = {}) {
  return Process(arguments, options).Wait();
}

}  // namespace rowhouse

#endif  // TESTS_SUPPORT_PROCESS_H_
