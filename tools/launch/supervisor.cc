#include "tools/launch/supervisor.h"

#include <poll.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <deque>
#include <map>

#include "ps/base/clock.h"
#include "ps/base/fail.h"
#include "ps/base/hash.h"
#include "ps/base/interrupt.h"
#include "tools/launch/convention.h"

namespace rowhouse {
namespace {

using std::chrono::milliseconds;

// A failing process tells its peers before it exits, so they may well exit first. This is how long
// we wait, after the first failure, for the one that caused it.
constexpr milliseconds kTimeToConfess{500};
// How long a process has to tidy up after SIGTERM.
constexpr milliseconds kTimeToStop{3000};

struct Member {
  explicit Member(const ChildSpec& spec) : name(spec.name), child(spec) {}

  bool failed() const {
    return child.ending() && (child.ending()->exit_status != 0 || child.ending()->signal != 0);
  }

  std::string name;
  Child child;
  // Its error line, without the prefix.
  std::string error;
};

// Whether the failure of `one` is likelier than that of `other` to be the cause of both.
bool Explains(const Member& one, const Member& other) {
  const auto weight = [](const Ending& ending) {
    return std::pair(ending.signal != 0, ending.exit_status == kExitWrongInput);
  };
  const auto ours = weight(*one.child.ending());
  const auto theirs = weight(*other.child.ending());
  if (ours != theirs) return ours > theirs;
  // A process that was told of a failure quotes it.
  return one.error.size() < other.error.size() && other.error.find(one.error) != std::string::npos;
}

[[noreturn]] void ThrowFailureOf(const Member& member) {
  const auto [status, signal, cpu_seconds] = *member.child.ending();
  // The stdout that lost its reader is ours too.
  if (signal == SIGPIPE) std::raise(SIGPIPE);
  if (signal != 0) Fail("{} was ended by signal {} ({})", member.name, signal, strsignal(signal));
  if (member.error.empty()) Fail("{} exited with status {}", member.name, status);
  if (status == kExitWrongInput) throw InputError(member.error);
  Fail("{}: {}", member.name, member.error);
}

class Supervisor {
 public:
  double Run(std::span<const ChildSpec> specs) {
    for (const ChildSpec& spec : specs) members_.emplace_back(spec);
    // The limit only matters for a signal that comes between the check and the wait.
    while (AnyRunning() && cause_ == nullptr && PendingInterrupt() == 0) Listen(milliseconds(1000));
    if (PendingInterrupt() == 0) ListenFor(kTimeToConfess);
    const Member* cause = cause_;
    for (const Member& member : members_) member.child.Signal(SIGTERM);
    ListenFor(kTimeToStop);
    ThrowIfInterrupted();
    if (cause != nullptr) ThrowFailureOf(*cause);

    double cpu_seconds = 0;
    for (const Member& member : members_) cpu_seconds += member.child.ending()->cpu_seconds;
    return cpu_seconds;
  }

 private:
  bool AnyRunning() const {
    return std::any_of(members_.begin(), members_.end(),
                       [](const Member& member) { return !member.child.ending(); });
  }

  // Returns early once all have ended.
  void ListenFor(milliseconds limit) {
    const Time end = SystemClock().Now() + limit;
    for (Time now; AnyRunning() && (now = SystemClock().Now()) < end;) {
      Listen(std::chrono::ceil<milliseconds>(end - now));
    }
  }

  // Waits until some child prints or ends, and takes that in.
  void Listen(milliseconds limit) {
    std::vector<pollfd> pipes(members_.size());
    for (size_t i = 0; i < pipes.size(); ++i)
      pipes[i] = {members_[i].child.descriptor(), POLLIN, 0};
    if (poll(pipes.data(), pipes.size(), static_cast<int>(limit.count())) <= 0) return;
    for (size_t i = 0; i < pipes.size(); ++i) {
      if (pipes[i].revents == 0) continue;
      Member& member = members_[i];
      for (const std::string& line : member.child.ReadLines()) Relay(member, line);
      if (member.failed() && (cause_ == nullptr || Explains(member, *cause_))) cause_ = &member;
    }
  }

  void Relay(Member& member, const std::string& line) {
    if (line.starts_with(kErrorPrefix)) {
      member.error = line.substr(kErrorPrefix.size());
    } else if (first_to_print_.try_emplace(HashBytes(line), &member).first->second == &member) {
      std::fputs((line + '\n').c_str(), stderr);
    }
  }

  std::deque<Member> members_;
  const Member* cause_ = nullptr;
  // By the hash of a log line.
  std::map<uint64_t, const Member*> first_to_print_;
};

}  // namespace

double Supervise(std::span<const ChildSpec> specs) { return Supervisor().Run(specs); }

}  // namespace rowhouse
