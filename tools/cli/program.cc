#include "tools/cli/program.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "ps/base/pages.h"
#include "tools/cli/arguments.h"
#include "tools/cli/commands.h"
#include "tools/cli/help.h"
#include "tools/cli/log.h"
#include "tools/cli/version.h"
#include "tools/launch/convention.h"

namespace rowhouse {
namespace {

std::atomic<bool> pipe_closed = false;

// Were stdout closed, the next file opened would take its number, and get our results.
void ReserveStandardDescriptors() {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(number, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

// A server needs two descriptors for each client, and the usual soft limit is 1,024.
void AllowManyDescriptors() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 1 << 16));
  setrlimit(RLIMIT_NOFILE, &limit);
}

// When the reader of our output leaves, as `head` does, stop as for Ctrl-C: by unwinding.
void CatchClosedPipe() {
  std::signal(SIGPIPE, [](int /*signal*/) {
    if (!pipe_closed.exchange(true) && PendingInterrupt() == 0) std::raise(SIGTERM);
  });
}

// `bazel run` starts us among our runfiles, but relative paths mean the user's folder.
void EnterUsersFolder() {
  constexpr const char* kVariable = "BUILD_WORKING_DIRECTORY";
  const char* folder = std::getenv(kVariable);
  if (folder == nullptr) return;
  if (chdir(folder) != 0) Fail("{}: cannot enter: {}", folder, LastSystemError());
  unsetenv(kVariable);
}

void Run(std::span<const std::string_view> arguments) {
  if (!arguments.empty() && (arguments.front() == "--version" || arguments.front() == "version")) {
    fmt::print("rowhouse {}\n", kVersion);
    return;
  }
  const std::vector<Command> commands = AllCommands();
  CommandFlags flags;
  const auto [command, help, operands] = ParseArguments(commands, arguments, flags.every);
  if (help) {
    fmt::print("{}", command == nullptr ? Overview(commands) : Help(*command, flags.every));
    return;
  }
  flags.CheckShared();
  EnterUsersFolder();
  command->run(flags, operands);
}

struct Outcome {
  int status = 0;
  std::string cause = {};
};

Outcome Attempt(std::span<const std::string_view> arguments) {
  try {
    Run(arguments);
    return {};
  } catch (const std::bad_alloc&) {
    return {kExitFailed,
            "out of memory; choose smaller sizes, or spread the tables over more servers"};
  } catch (const std::exception& error) {
    // A signal breaks whatever call it meets; that call's complaint would only mislead.
    if (PendingInterrupt() != 0 && dynamic_cast<const UncleanStop*>(&error) == nullptr) {
      return {kExitFailed, Interrupted().what()};
    }
    return {dynamic_cast<const InputError*>(&error) != nullptr ? kExitWrongInput : kExitFailed,
            error.what()};
  }
}

}  // namespace

int RunProgram(const std::vector<std::string_view>& arguments) {
  ReserveStandardDescriptors();
  AllowManyDescriptors();
  KeepFreedMemory();
  RouteLog(PrintLineToStderr);
  SetSettingPrefix("--");
  CatchInterrupts();
  CatchClosedPipe();
  // A write beyond `ulimit -f` then fails as one to a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);

  Outcome outcome = Attempt(arguments);
  const bool written = std::fflush(stdout) == 0 && std::ferror(stdout) == 0;
  if (pipe_closed) {
    // End as any filter does, which shells know not to report.
    std::signal(SIGPIPE, SIG_DFL);
    std::raise(SIGPIPE);
  }
  if (!written && PendingInterrupt() == 0) {
    outcome = {kExitFailed, "cannot write to standard output; is it closed, or its disk full?"};
  }
  if (outcome.status != 0) PrintLineToStderr(kErrorPrefix, outcome.cause);
  return outcome.status;
}

}  // namespace rowhouse
