#include "tools/launch/child.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

// Runs between fork and exec.
[[noreturn]] void Become(ChildSpec spec, pid_t parent, const Descriptor& new_stderr) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  dup2(new_stderr.get(), STDERR_FILENO);
  if (!spec.shares_stdout) dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
  spec.arguments.insert(spec.arguments.begin(), spec.program);
  std::vector<char*> words(spec.arguments.size() + 1);
  for (size_t i = 0; i < spec.arguments.size(); ++i) words[i] = spec.arguments[i].data();
  execv(words[0], words.data());
  std::perror(words[0]);
  _exit(1);
}

double Seconds(timeval time) {
  return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
}

}  // namespace

Path ThisProgram() { return std::filesystem::read_symlink("/proc/self/exe"); }

Child::Child(const ChildSpec& spec) {
  std::array<int, 2> ends;
  if (pipe2(ends.data(), O_CLOEXEC) != 0) Fail("cannot start {}: {}", spec.name, LastSystemError());
  stderr_ = Descriptor(ends[0]);
  const Descriptor write_end(ends[1]);
  const pid_t parent = getpid();
  // Were it ignored, as some parents leave it, the kernel would discard the child's status.
  std::signal(SIGCHLD, SIG_DFL);
  pid_ = fork();
  if (pid_ < 0) Fail("cannot start {}: {}", spec.name, LastSystemError());
  if (pid_ == 0) Become(spec, parent, write_end);
}

Child::~Child() {
  if (ending_) return;
  Signal(SIGKILL);
  Reap();
}

std::vector<std::string> Child::ReadLines() {
  std::array<char, 4096> piece;
  const ssize_t got = read(stderr_.get(), piece.data(), piece.size());
  if (got > 0) partial_line_.append(piece.data(), got);
  if (got == 0) {
    if (!partial_line_.empty()) partial_line_ += '\n';
    Reap();
  }
  std::vector<std::string> lines;
  for (size_t end; (end = partial_line_.find('\n')) != std::string::npos;) {
    lines.push_back(partial_line_.substr(0, end));
    partial_line_.erase(0, end + 1);
  }
  return lines;
}

void Child::Signal(int signal) const {
  if (!ending_) kill(pid_, signal);
}

void Child::Reap() {
  int status = 0;
  rusage usage{};
  while (wait4(pid_, &status, 0, &usage) < 0 && errno == EINTR) {
  }
  stderr_ = Descriptor();
  ending_ = {.exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
             .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
             .cpu_seconds = Seconds(usage.ru_utime) + Seconds(usage.ru_stime)};
}

}  // namespace rowhouse
