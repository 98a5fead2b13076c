#ifndef WORKER_FEDERATED_LINE_H_
#define WORKER_FEDERATED_LINE_H_

#include <optional>
#include <string>

#include "ps/wire/ticks.h"
#include "worker/federated/letters.h"
#include "worker/site/site.h"

namespace rowhouse {

struct LineOptions {
  // For messages.
  std::string scheduler{};
  uint32_t trainer = 0;
  // Different in every run.
  uint64_t incarnation = 0;
  Duration timeout = std::chrono::seconds(60);
  Duration startup_timeout = std::chrono::seconds(600);
};

// A trainer's line to its scheduler, as a state machine. It is silent until it is given something
// to say. Once the scheduler has refused it, or is lost, the methods that wait for something throw.
class Line final : public Machine {
 public:
  Line(LineOptions options, Outbox& outbox);

  // For a node without a role: asks for flags, and says where it would listen as a server.
  void Enlist(const std::string& endpoint);
  std::optional<Settings> TakeAssignment();

  void Enrol(Enrolment enrolment);
  // The latest order, once.
  std::optional<Order> TakeOrder();
  // To the order that was taken, unless there is a later one.
  void Give(Answer answer, double epsilon);

  // `failure` is empty if all went well.
  void Leave(const std::string& failure);
  // The scheduler has heard of it, or is not worth waiting for.
  bool has_left() const;

  void Handle(const Envelope& envelope) override;
  void Tick() override;
  Duration tick_interval() const override { return TickInterval(heartbeat_timeout_); }
  bool cancels_calls() const override { return order_ || error_; }

 private:
  void Speak();
  void ThrowIfFailed() const;

  const LineOptions options_;
  Outbox& outbox_;
  // The shorter of ours and the scheduler's.
  Duration heartbeat_timeout_;
  letters::StatusT status_;
  std::optional<Enrolment> enrolment_;
  bool enrolled_ = false;
  std::optional<Order> order_;
  std::optional<Answer> answer_;
  bool answer_awaited_ = false;
  std::optional<Settings> assignment_;
  std::exception_ptr error_;
  Duration silence_{};
  bool heard_farewell_ = false;
};

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_LINE_H_
