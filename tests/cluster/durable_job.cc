#include "tests/cluster/durable_job.h"

#include <csignal>
#include <map>
#include <sstream>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

constexpr int kBatchSize = 4;
constexpr int kRows = DurableJob::kPassSteps * 2 * kBatchSize;
// A step prints some 60 bytes.
constexpr size_t kLeash = 32 << 10;

}  // namespace

DurableJob::DurableJob(Starter starter, const Flags& flags)
    : starter_(starter),
      flags_(Flags{"--optimizer=adam", "--lr_decay", "--hid_dim=100", "--test_dir=test_data",
                   "--print_batch=1", fmt::format("--pass_num={}", kPasses),
                   fmt::format("--batch_size={}", kBatchSize)} +
             flags) {
  folder().Write("train_data/rows.csv", IdRows(kRows));
}

const std::string& DurableJob::UnbrokenWeights() const {
  static std::map<Flags, std::string> known;
  std::string& weights = known[flags_];
  if (weights.empty()) {
    const DurableJob twin(kByHand);
    twin.cluster_.Run(flags_);
    weights = twin.Weights();
  }
  return weights;
}

void DurableJob::Start(const Flags& more) {
  processes_ = {};
  logs_of_the_dead_ = {};
  snapshot_flags_ =
      Flags{"--snapshot_dir=snapshots", fmt::format("--snapshot_steps={}", kSnapshotSteps)} + more;
  if (starter_ == kByHand) {
    for (const Member member : {kServer0, kServer1, kTrainer0, kTrainer1}) StartMember(member);
    return;
  }
  processes_[0] = std::make_unique<Process>(
      Flags{"launch", "--pservers=2", "--trainers=2"} + flags_ + snapshot_flags_,
      ProcessOptions{.folder = folder().path(), .leash = kLeash});
}

void DurableJob::StartMember(Member member) {
  if (processes_[member]) logs_of_the_dead_[member] += processes_[member]->Output();
  processes_[member] = StartSecond(member);
}

std::unique_ptr<Process> DurableJob::StartSecond(Member member) const {
  const Flags flags = flags_ + snapshot_flags_;
  if (member < kTrainer0) return cluster_.Server(member, flags);
  return cluster_.Trainer(member - kTrainer0, flags, member == kTrainer0 ? kLeash : 0);
}

pid_t DurableJob::Pid(Member member) const {
  if (starter_ == kByHand) return processes_[member]->pid();
  return LaunchedPid(Log(),
                     fmt::format("{} {}", member < kTrainer0 ? "pserver" : "trainer", member % 2));
}

void DurableJob::KillAndRestart(Member member) {
  const pid_t victim = Pid(member);
  if (kill(victim, SIGKILL) != 0) Fail("the kill came too late\n{}", Log());
  if (starter_ == kByLaunch) {
    Eventually([&] { return Pid(member) != victim || !launch().Running(); });
    if (Pid(member) == victim) Fail("launch restarted nothing\n{}", Log());
    return;
  }
  if (process(member).Wait().status != 128 + SIGKILL) Fail("it had ended already\n{}", Log());
  StartMember(member);
}

std::string DurableJob::Log() const {
  std::string log;
  for (size_t index = 0; index < processes_.size(); ++index) log += LogOf(index);
  return log;
}

std::string DurableJob::LogOf(size_t index) const {
  return logs_of_the_dead_[index] + (processes_[index] ? processes_[index]->Output() : "");
}

std::vector<int> DurableJob::Steps() const {
  std::istringstream lines(LogOf(logger_index()));
  std::vector<int> steps;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("TRAIN")) continue;
    const auto number_after = [&](std::string_view name) {
      return std::stoi(line.substr(line.find(name) + name.size()));
    };
    // The line's batch_num is (batch + 10) * batch_size.
    steps.push_back(number_after("pass:") * kPassSteps + number_after("batch_num:") / kBatchSize -
                    10);
  }
  return steps;
}

void DurableJob::AwaitStep(int step) const {
  const auto reached = [&] {
    const std::vector<int> steps = Steps();
    return !steps.empty() && steps.back() >= step;
  };
  if (!Eventually(reached)) Fail("step {} never came\n{}", step, Log());
}

void DurableJob::AwaitEnd(int status) {
  Release();
  for (const auto& process : processes_) {
    if (!process) continue;
    const bool ended = Eventually([&] { return !process->Running(); });
    if (!ended || process->Wait().status != status) {
      Fail("process {} did not exit with {}\n{}", process->pid(), status, Log());
    }
  }
}

}  // namespace rowhouse
