// A job of two servers and two trainers that keeps snapshots, and whose processes a test may kill.
#ifndef TESTS_CLUSTER_DURABLE_JOB_H_
#define TESTS_CLUSTER_DURABLE_JOB_H_

#include <array>

#include "tests/cluster/cluster.h"

namespace rowhouse {

enum Member : uint8_t { kServer0, kServer1, kTrainer0, kTrainer1, kMembers };
enum Starter : uint8_t { kByHand, kByLaunch };

class DurableJob {
 public:
  static constexpr int kPasses = 16;
  static constexpr int kPassSteps = 48;
  static constexpr int kSteps = kPasses * kPassSteps;
  static constexpr int kSnapshotSteps = 10;

  // `flags` are those that shape the result.
  explicit DurableJob(Starter starter, const Flags& flags = {});

  const TempFolder& folder() const { return cluster_.folder(); }
  std::string Weights() const { return cluster_.Weights(kPasses); }
  // Of the same job, without snapshots or kills.
  const std::string& UnbrokenWeights() const;

  // Starts all processes. Their snapshots go to "snapshots". The job stands still about two thirds
  // of the way until it is released, which AwaitEnd and a Signal to its log's process do too.
  void Start(const Flags& more = {});
  // For a job that is started by hand.
  void StartMember(Member member);
  // Another process with the command of that one.
  std::unique_ptr<Process> StartSecond(Member member) const;
  bool Held() const { return logger().Held(); }
  void Release() const { logger().Release(); }
  Process& launch() { return *processes_[0]; }
  Process& process(Member member) { return *processes_[member]; }
  pid_t Pid(Member member) const;

  // Returns once SIGKILL has ended it, and another has been started in its place.
  void KillAndRestart(Member member);

  // All that was printed since Start.
  std::string Log() const;
  // The steps that trainer 0 has computed since Start, in order, and counted over the whole run.
  std::vector<int> Steps() const;
  void AwaitStep(int step) const;

  // Throws unless all processes exit with this status.
  void AwaitEnd(int status = 0);

 private:
  // The process that prints the steps.
  size_t logger_index() const { return starter_ == kByHand ? kTrainer0 : 0; }
  const Process& logger() const { return *processes_[logger_index()]; }
  std::string LogOf(size_t index) const;

  Cluster cluster_{2, 2};
  Starter starter_;
  Flags flags_;
  Flags snapshot_flags_;
  // By member; or launch alone, as the first.
  std::array<std::unique_ptr<Process>, kMembers> processes_;
  std::array<std::string, kMembers> logs_of_the_dead_;
};

}  // namespace rowhouse

#endif  // TESTS_CLUSTER_DURABLE_JOB_H_
