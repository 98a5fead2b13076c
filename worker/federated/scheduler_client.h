#ifndef WORKER_FEDERATED_SCHEDULER_CLIENT_H_
#define WORKER_FEDERATED_SCHEDULER_CLIENT_H_

#include <optional>
#include <string>

#include "ps/wire/liveness.h"
#include "ps/wire/transport.h"
#include "worker/driver/driver.h"
#include "worker/federated/scheduler_messages.h"

namespace rowhouse {

struct SchedulerClientOptions {
  // For messages.
  std::string scheduler{};
  uint32_t trainer = 0;
  // Different in every run.
  uint64_t incarnation = 0;
  Duration timeout = std::chrono::seconds(60);
  Duration startup_timeout = std::chrono::seconds(600);
};

// A trainer's connection to its scheduler, as a state machine. It is silent until it is given
// something to say. Once the scheduler has refused it, or is lost, the methods that wait for
// something throw.
class SchedulerClient final : public StateMachine {
 public:
  SchedulerClient(SchedulerClientOptions options, Outbox& outbox);

  // For a node without a role: asks for flags, and says where it would listen as a server.
  void RequestRole(const std::string& endpoint);
  std::optional<Settings> TakeAssignment();

  void Register(Registration registration);
  // The latest instruction, once.
  std::optional<Instruction> TakeInstruction();
  // To the instruction that was taken, unless there is a later one.
  void SendResult(Result result, double epsilon);

  // `failure` is empty if all went well.
  void Leave(const std::string& failure);
  // The scheduler has heard of it, or is not worth waiting for.
  bool has_left() const;

  void Handle(const Envelope& envelope) override;
  void Tick() override;
  Duration tick_interval() const override { return TickInterval(scheduler_.shorter_timeout()); }
  bool cancels_calls() const override { return instruction_ || error_; }

 private:
  void SendStatus();
  void ThrowIfFailed() const;

  const SchedulerClientOptions options_;
  Outbox& outbox_;
  Liveness scheduler_;
  scheduling::StatusT status_;
  std::optional<Registration> registration_;
  bool registered_ = false;
  std::optional<Instruction> instruction_;
  std::optional<Result> result_;
  bool result_awaited_ = false;
  std::optional<Settings> assignment_;
  std::exception_ptr error_;
  bool heard_farewell_ = false;
};

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_SCHEDULER_CLIENT_H_
