#include "tools/launch/supervisor.h"

#include <glog/logging.h>
#include <poll.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <memory>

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
// How long a process has to tidy up and exit.
constexpr milliseconds kTimeToStop{3000};
constexpr std::chrono::minutes kTimeToSnapshot{10};

struct Member {
  explicit Member(ChildSpec spec) : spec(std::move(spec)) {}

  bool running() const { return !child->ending(); }
  bool killed() const { return !running() && child->ending()->signal != 0; }

  ChildSpec spec;
  std::unique_ptr<Child> child;
  // Its error line, without the prefix.
  std::string error;
};

// Whether the failure of `one` is likelier than that of `other` to be the cause of both.
bool Explains(const Member& one, const Member& other) {
  const auto weight = [](const Ending& ending) {
    return std::pair(ending.signal != 0, ending.exit_status == kExitWrongInput);
  };
  const auto ours = weight(*one.child->ending());
  const auto theirs = weight(*other.child->ending());
  if (ours != theirs) return ours > theirs;
  // A process that was told of a failure quotes it.
  return one.error.size() < other.error.size() && other.error.find(one.error) != std::string::npos;
}

std::string DescribeDeath(const Member& member) {
  const int signal = member.child->ending()->signal;
  return fmt::format("{} was ended by signal {} ({})", member.spec.name, signal, strsignal(signal));
}

class Supervisor {
 public:
  Supervisor(std::span<const ChildSpec> specs, const Supervision& supervision)
      : supervision_(supervision),
        one_success_completes_(std::ranges::any_of(specs, &ChildSpec::restartable)) {
    for (const ChildSpec& spec : specs) Start(members_.emplace_back(spec));
  }

  double Run() {
    ListenUntil(Duration::max(),
                [&] { return complete_ || cause_ != nullptr || PendingInterrupt() != 0; });
    AwaitOwnEndings();
    const bool complete = complete_;
    const Member* cause = cause_;
    // To a job with snapshots SIGTERM is a request for one.
    for (const Member& member : members_)
      member.child->Signal(supervision_.coordinator ? SIGINT : SIGTERM);
    ListenFor(kTimeToStop);
    if (complete) return cpu_seconds_;
    ThrowIfInterrupted();
    if (cause != nullptr) ThrowFailureOf(*cause);
    return cpu_seconds_;
  }

 private:
  void Start(Member& member) const {
    member.child = std::make_unique<Child>(member.spec);
    member.error.clear();
    if (supervision_.coordinator || supervision_.logs_pids)
      LOG(INFO) << member.spec.name << " is process " << member.child->pid();
  }

  // The job is over, one way or another. Lets the children end by themselves, where they will.
  void AwaitOwnEndings() {
    if (complete_) return ListenFor(kTimeToStop);
    if (PendingInterrupt() == 0) return ListenFor(kTimeToConfess);
    if (!supervision_.coordinator) return;
    if (PendingInterrupt() == SIGTERM) AwaitSnapshot(members_[*supervision_.coordinator]);
    // After Ctrl-C they have had a SIGINT, and a second would not let them tidy up.
    ListenFor(kTimeToConfess);
  }

  void AwaitSnapshot(const Member& coordinator) {
    coordinator.child->Signal(SIGTERM);
    const auto hopeless = [&] {
      return PendingInterrupt() != SIGTERM || std::ranges::any_of(members_, &Member::killed);
    };
    ListenUntil(kTimeToSnapshot, [&] { return coordinator.child->ending() || hopeless(); });
    ListenUntil(kTimeToStop, hopeless);
    // Our own last line says only that we were interrupted.
    if (!coordinator.error.empty() && coordinator.error != Interrupted().what()) {
      LOG(INFO) << coordinator.spec.name << ": " << coordinator.error;
    }
  }

  void ListenFor(Duration limit) {
    ListenUntil(limit, [] { return false; });
  }

  // Returns early once all have ended.
  void ListenUntil(Duration limit, const std::function<bool()>& done) {
    // This only matters for a signal that comes between the check and the wait.
    constexpr Duration kLongestSleep = std::chrono::seconds(1);
    const Time start = SystemClock().Now();
    while (std::ranges::any_of(members_, &Member::running) && !done()) {
      const Duration left = limit - (SystemClock().Now() - start);
      if (left <= Duration::zero()) return;
      Listen(std::min(left, kLongestSleep));
    }
  }

  // Waits until some child prints or ends, and takes that in.
  void Listen(Duration limit) {
    std::vector<pollfd> pipes(members_.size());
    for (size_t i = 0; i < pipes.size(); ++i)
      pipes[i] = {members_[i].child->descriptor(), POLLIN, 0};
    if (poll(pipes.data(), pipes.size(), ToMilliseconds(limit)) <= 0) return;
    for (size_t i = 0; i < pipes.size(); ++i) {
      if (pipes[i].revents == 0) continue;
      Member& member = members_[i];
      for (const std::string& line : member.child->ReadLines()) Relay(member, line);
      if (!member.running()) HandleEnding(member);
    }
  }

  void HandleEnding(Member& member) {
    const Ending ending = *member.child->ending();
    cpu_seconds_ += ending.cpu_seconds;
    if (ending.exit_status == 0 && ending.signal == 0) {
      complete_ = one_success_completes_;
    } else if (MayRestart(member)) {
      LOG(WARNING) << fmt::format("{}; restart {} of {}", DescribeDeath(member), ++restarts_,
                                  supervision_.max_restarts);
      Start(member);
    } else if (cause_ == nullptr || Explains(member, *cause_)) {
      cause_ = &member;
    }
  }

  // Only a killed child is restarted. One that exited with an error would fail the same way again.
  bool MayRestart(const Member& member) const {
    const bool job_goes_on = !complete_ && cause_ == nullptr && PendingInterrupt() == 0;
    return job_goes_on && member.spec.restartable && member.killed() &&
           member.child->ending()->signal != SIGPIPE && restarts_ < supervision_.max_restarts;
  }

  [[noreturn]] void ThrowFailureOf(const Member& member) const {
    const auto [status, signal, cpu_seconds] = *member.child->ending();
    // The stdout that lost its reader is ours too.
    if (signal == SIGPIPE) std::raise(SIGPIPE);
    if (signal != 0 && member.spec.restartable && restarts_ == supervision_.max_restarts) {
      Fail("{}, and --max_restarts={} is used up", DescribeDeath(member), restarts_);
    }
    if (signal != 0) throw Error(DescribeDeath(member));
    if (member.error.empty()) Fail("{} exited with status {}", member.spec.name, status);
    if (status == kExitWrongInput) throw InputError(member.error);
    Fail("{}: {}", member.spec.name, member.error);
  }

  void Relay(Member& member, const std::string& line) {
    if (line.starts_with(kErrorPrefix)) {
      member.error = line.substr(kErrorPrefix.size());
    } else if (first_to_print_.try_emplace(HashBytes(line), &member).first->second == &member) {
      std::fputs((line + '\n').c_str(), stderr);
    }
  }

  const Supervision supervision_;
  const bool one_success_completes_;
  std::deque<Member> members_;
  int restarts_ = 0;
  double cpu_seconds_ = 0;
  bool complete_ = false;
  const Member* cause_ = nullptr;
  // By the hash of a log line.
  std::map<uint64_t, const Member*> first_to_print_;
};

}  // namespace

double Supervise(std::span<const ChildSpec> specs, const Supervision& supervision) {
  return Supervisor(specs, supervision).Run();
}

}  // namespace rowhouse
