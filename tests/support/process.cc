#include "tests/support/process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdint>
#include <thread>

#include "ps/base/fail.h"
#include "tools/launch/port.h"

namespace rowhouse {
namespace {

// Unlike a pipe, it never fills and stalls its writer.
Descriptor MemoryFile(std::string_view bytes = {}) {
  Descriptor file(memfd_create("process", MFD_CLOEXEC));
  if (!file.valid() || pwrite(file.get(), bytes.data(), bytes.size(), 0) != std::ssize(bytes) ||
      fcntl(file.get(), F_SETFL, O_APPEND) != 0) {
    Fail("cannot make a file in memory: {}", LastSystemError());
  }
  return file;
}

std::string Contents(const Descriptor& file) {
  return ReadFile(fmt::format("/proc/self/fd/{}", file.get()), SIZE_MAX);
}

// A write that crosses a page can be seen, or be killed, half done.
std::string WholeLines(std::string text) {
  text.resize(text.rfind('\n') + 1);
  return text;
}

[[noreturn]] void Execute(std::vector<std::string> arguments, const ProcessOptions& options) {
  arguments.insert(arguments.begin(), options.program);
  std::vector<char*> pointers(arguments.size() + 1);
  for (size_t i = 0; i < arguments.size(); ++i) pointers[i] = arguments[i].data();
  unsetenv("BUILD_WORKING_DIRECTORY");
  for (const auto& [name, value] : options.environment) setenv(name.c_str(), value.c_str(), 1);
  if (options.folder.empty() || chdir(options.folder.c_str()) == 0)
    execvp(pointers[0], pointers.data());
  perror(pointers[0]);
  _exit(127);
}

double Seconds(timeval time) {
  return ToSeconds(std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec));
}

}  // namespace

bool Eventually(const std::function<bool()>& condition, Duration deadline) {
  const Time end = SystemClock().Now() + deadline;
  while (!condition()) {
    if (SystemClock().Now() > end) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

std::string FreeEndpoint() {
  static std::vector<ReservedPort> ports;
  return ports.emplace_back().endpoint();
}

Path RowhouseBinary() {
  // Bazel starts a test at the root of its runfiles.
  static const Path kBinary = std::filesystem::absolute("rowhouse");
  return kBinary;
}

std::ostream& operator<<(std::ostream& stream, const ProcessResult& result) {
  return stream << "status " << result.status << "\nstdout:\n"
                << result.out << "stderr:\n"
                << result.err;
}

Process::Process(const std::vector<std::string>& arguments, const ProcessOptions& options)
    : out_(MemoryFile()), err_(MemoryFile()) {
  const Descriptor in = MemoryFile(options.input);
  if (options.leash != 0) leash_.emplace(options.leash);
  pid_ = fork();
  if (pid_ < 0) Fail("cannot start {}: {}", options.program.string(), LastSystemError());
  if (pid_ > 0) return;
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(in.get(), STDIN_FILENO);
  dup2((leash_ ? leash_->write_end() : out_).get(), STDOUT_FILENO);
  dup2(err_.get(), STDERR_FILENO);
  Execute(arguments, options);
}

Process::~Process() {
  if (result_) return;
  kill(pid_, SIGKILL);
  kill(-pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

bool Process::Running() {
  int status = 0;
  rusage usage{};
  if (!result_ && wait4(pid_, &status, WNOHANG, &usage) == pid_) {
    result_ = {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
               .out = Stdout(),
               .err = Contents(err_),
               .peak_bytes = static_cast<size_t>(usage.ru_maxrss) * 1024,
               .cpu_seconds = Seconds(usage.ru_utime) + Seconds(usage.ru_stime)};
  }
  return !result_;
}

void Process::Release() const {
  if (leash_) leash_->Release();
}

std::string Process::Stdout() const { return leash_ ? leash_->Contents() : Contents(out_); }

void Process::Signal(int signal) {
  Release();  // first, or the signal might cut a write short
  if (Running()) kill(pid_, signal);
}

std::string Process::Output() const { return WholeLines(Stdout()) + WholeLines(Contents(err_)); }

void Process::WaitForOutput(std::string_view text, Duration deadline) {
  const auto printed = [&] { return Output().find(text) != std::string::npos; };
  Eventually([&] { return printed() || !Running(); }, deadline);
  if (!printed()) FailWaiting(Quote(text));
}

ProcessResult Process::Wait(Duration deadline) {
  Release();
  if (!Eventually([&] { return !Running(); }, deadline)) FailWaiting("its end");
  return *result_;
}

void Process::FailWaiting(std::string_view awaited) const {
  Fail("waited in vain on process {} for {}\nstdout:\n{}stderr:\n{}", pid_, awaited, Stdout(),
       Contents(err_));
}

}  // namespace rowhouse
