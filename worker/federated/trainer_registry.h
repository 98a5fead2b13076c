#ifndef WORKER_FEDERATED_TRAINER_REGISTRY_H_
#define WORKER_FEDERATED_TRAINER_REGISTRY_H_

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "ps/wire/liveness.h"
#include "ps/wire/transport.h"
#include "worker/driver/driver.h"
#include "worker/federated/provenance.h"
#include "worker/federated/role_assigner.h"
#include "worker/federated/scheduler_messages.h"

namespace rowhouse {

struct TrainerRegistryOptions {
  uint32_t trainers = 1;
  // What every trainer must have alike.
  Settings settings{};
  // Of the scheduler's own data, if it has any.
  std::optional<DataShape> shape{};
  // Different in every run, and not 0.
  uint64_t incarnation = 1;
  Duration timeout = std::chrono::seconds(60);
};

// The scheduler's end of every trainer's connection, as a state machine: who is there, what each
// was told, and what each has answered.
class TrainerRegistry final : public StateMachine {
 public:
  struct Trainer {
    // Registered, and heard from within the timeout.
    bool present = false;
    uint64_t rows = 0;
    uint64_t rows_skipped = 0;
    bool saves = false;
    double epsilon = 0;
    // It left for a cause that a restart would meet again.
    bool failed = false;
    uint64_t checksum = 0;
  };

  TrainerRegistry(TrainerRegistryOptions options, RoleAssigner assigner, Outbox& outbox);

  const std::vector<Trainer>& trainers() const { return trainers_; }
  // Whether some trainer knew an earlier run of the scheduler.
  bool resumed() const { return resumed_; }
  // Of the latest trainer that failed, with its name; or empty.
  const std::string& failure() const { return failure_; }
  const std::string& servers() const { return assigner_.servers(); }
  Duration age() const { return age_; }
  // Its age when a trainer last said goodbye, if any has since the last call.
  std::optional<Duration> TakeDeparture() { return std::exchange(departure_, std::nullopt); }

  // The shape that fits all who have registered with rows, if any has. Later ones must fit it.
  std::optional<DataShape> FixShape();

  // From now on instructions name this job, and carry their trainer's record. Results renew the
  // records.
  void SetJob(uint64_t job, bool resumable, Provenance provenance);
  const Provenance& provenance() const { return provenance_; }

  // Replaces the trainer's instruction, and numbers it.
  void Send(uint32_t trainer, Instruction instruction);
  bool awaits_results() const { return awaited_ > 0; }
  // One for each instruction since the last call. Those that are still missing have a problem.
  std::map<uint32_t, Result> Collect();

  // Tells all trainers, and those that come later, that the job is over.
  void Finish(const std::string& failure);
  // Whether every trainer has come and gone. Those that are still loading should hear of a failure
  // too.
  bool all_gone() const;

  void Handle(const Envelope& envelope) override;
  void Tick() override;
  Duration tick_interval() const override { return TickInterval(options_.timeout); }

 private:
  struct Slot {
    Liveness liveness;
    uint64_t incarnation = 0;
    Peer peer = 0;
    // How long it is still kept for a node that is loading its data.
    Duration reservation{};
    Instruction instruction{};
    bool awaited = false;
    bool came = false;
  };

  void RequestRole(const scheduling::StatusT& status, scheduling::ReplyT& reply);
  void HandleStatus(Peer peer, scheduling::StatusT& status, scheduling::ReplyT& reply);
  void HandleLeave(uint32_t trainer, bool known, const std::string& failure);
  void Register(uint32_t trainer, uint64_t incarnation, const Registration& registration);
  void CheckShape(uint32_t trainer, const DataShape& shape);
  void FindRecord(uint32_t trainer);
  void AddJobFields(uint32_t trainer, Instruction& instruction);
  void RecordResult(uint32_t trainer, Result result);
  void MarkAbsent(uint32_t trainer, const std::string& cause);
  scheduling::ReplyT ReplyTo(uint64_t incarnation) const;
  static void Instruct(const Slot& slot, uint64_t heard, scheduling::ReplyT& reply);

  TrainerRegistryOptions options_;
  RoleAssigner assigner_;
  Outbox& outbox_;
  std::vector<Trainer> trainers_;
  std::vector<Slot> slots_;
  // Incarnations whose place another has taken.
  std::set<uint64_t> replaced_;
  std::map<uint32_t, Result> results_;
  size_t awaited_ = 0;
  uint64_t instructions_ = 0;
  std::optional<Instruction> finish_;
  uint64_t job_ = 0;
  bool resumable_ = false;
  Provenance provenance_;
  // Some node was given its number here, which may not be the one that it had before.
  bool ids_assigned_ = false;
  bool shape_fixed_ = false;
  bool resumed_ = false;
  std::string failure_;
  Duration age_{};
  std::optional<Duration> departure_;
};

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_TRAINER_REGISTRY_H_
