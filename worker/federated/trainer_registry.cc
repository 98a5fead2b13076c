#include "worker/federated/trainer_registry.h"

#include <glog/logging.h>

#include <algorithm>
#include <utility>

#include "ps/base/fail.h"
#include "ps/wire/limits.h"

namespace rowhouse {
namespace {

Result Problem(std::string cause) {
  Result result;
  result.problem = std::move(cause);
  return result;
}

}  // namespace

TrainerRegistry::TrainerRegistry(TrainerRegistryOptions options, RoleAssigner assigner,
                                 Outbox& outbox)
    : options_(std::move(options)),
      assigner_(std::move(assigner)),
      outbox_(outbox),
      trainers_(options_.trainers),
      slots_(options_.trainers, Slot{Liveness(options_.timeout)}) {}

std::optional<DataShape> TrainerRegistry::FixShape() {
  shape_fixed_ = true;
  return options_.shape;
}

void TrainerRegistry::SetJob(uint64_t job, bool resumable, Provenance provenance) {
  job_ = job;
  resumable_ = resumable;
  provenance_ = std::move(provenance);
  provenance_.recruited |= ids_assigned_;
}

// Gives a node that had another number before the record of its data.
void TrainerRegistry::FindRecord(uint32_t trainer) {
  auto& records = provenance_.trainers;
  const auto fits = [&](const TrainerRecord& record, uint32_t id) {
    return record.rows == trainers_.at(id).rows && record.checksum == trainers_[id].checksum;
  };
  const auto own = records.find(trainer);
  if (own != records.end() && fits(own->second, trainer)) return;
  const auto earlier = std::ranges::find_if(records, [&](const auto& entry) {
    const auto& [id, record] = entry;
    return fits(record, trainer) && !fits(record, id);
  });
  if (earlier == records.end()) return;
  if (own != records.end()) return std::swap(own->second, earlier->second);
  records[trainer] = std::move(records.extract(earlier).mapped());
}

void TrainerRegistry::AddJobFields(uint32_t trainer, Instruction& instruction) {
  instruction.job = job_;
  instruction.resumable = resumable_;
  instruction.epsilon_unknown = provenance_.epsilon_unknown;
  if (provenance_.recruited) FindRecord(trainer);
  const auto record = provenance_.trainers.find(trainer);
  if (record != provenance_.trainers.end()) instruction.record = record->second.ToJson();
}

void TrainerRegistry::Send(uint32_t trainer, Instruction instruction) {
  Slot& slot = slots_[trainer];
  slot.instruction = std::move(instruction);
  slot.instruction.number = ++instructions_;
  AddJobFields(trainer, slot.instruction);
  awaited_ += std::exchange(slot.awaited, true) ? 0 : 1;
  if (!trainers_[trainer].present) return RecordResult(trainer, Problem("it is gone"));
  scheduling::ReplyT reply = ReplyTo(slot.incarnation);
  Instruct(slot, 0, reply);
  outbox_.Send(slot.peer, Encode(reply));
}

std::map<uint32_t, Result> TrainerRegistry::Collect() {
  for (uint32_t trainer = 0; awaited_ > 0; ++trainer) {
    RecordResult(trainer, Problem(Spell("it did not answer within $round_secs")));
  }
  return std::exchange(results_, {});
}

void TrainerRegistry::RecordResult(uint32_t trainer, Result result) {
  Slot& slot = slots_[trainer];
  if (!slot.awaited) return;
  if (!result.record.empty()) {
    provenance_.trainers[trainer] = TrainerRecord::FromJson(result.record);
    trainers_[trainer].checksum = provenance_.trainers[trainer].checksum;
  }
  slot.awaited = false;
  --awaited_;
  slot.instruction.payload = std::string();
  results_[trainer] = std::move(result);
}

void TrainerRegistry::Finish(const std::string& failure) {
  finish_.emplace();
  finish_->kind = InstructionKind::Finish;
  finish_->payload = failure;
  for (uint32_t trainer = 0; trainer < slots_.size(); ++trainer) Send(trainer, *finish_);
}

bool TrainerRegistry::all_gone() const {
  return awaited_ == 0 && std::ranges::all_of(slots_, &Slot::came);
}

scheduling::ReplyT TrainerRegistry::ReplyTo(uint64_t incarnation) const {
  scheduling::ReplyT reply;
  reply.incarnation = incarnation;
  reply.scheduler = options_.incarnation;
  reply.timeout_ms = ToMilliseconds(options_.timeout);
  return reply;
}

void TrainerRegistry::Instruct(const Slot& slot, uint64_t heard, scheduling::ReplyT& reply) {
  reply.registered = true;
  if (!slot.awaited) return;
  reply.awaits = slot.instruction.number;
  if (heard != slot.instruction.number)
    reply.instruction = std::make_unique<Instruction>(slot.instruction);
}

void TrainerRegistry::Handle(const Envelope& envelope) {
  std::optional<scheduling::StatusT> status = DecodeStatus(envelope.message);
  scheduling::ReplyT reply = ReplyTo(status ? status->incarnation : 0);
  try {
    if (!status) Fail("this is a scheduler, and the message is not of its protocol");
    status->requests_role.empty() ? HandleStatus(envelope.peer, *status, reply)
                                  : RequestRole(*status, reply);
  } catch (const Error& error) {
    reply.refusal = error.what();
  }
  outbox_.Send(envelope.peer, Encode(reply));
}

void TrainerRegistry::RequestRole(const scheduling::StatusT& status, scheduling::ReplyT& reply) {
  if (finish_) Fail("the job is over");
  const auto claim = [&](uint32_t trainer) {
    if (trainers_[trainer].present || slots_[trainer].reservation > Duration::zero()) return false;
    slots_[trainer].reservation = 5 * options_.timeout;
    return true;
  };
  if (const auto flags = assigner_.RequestRole(status.incarnation, status.requests_role,
                                               options_.trainers, claim)) {
    reply.assignment = InTurn(*flags);
    ids_assigned_ = provenance_.recruited = true;
  }
}

void TrainerRegistry::HandleStatus(Peer peer, scheduling::StatusT& status,
                                   scheduling::ReplyT& reply) {
  const uint32_t trainer = status.trainer;
  const bool known = trainer < slots_.size() && slots_[trainer].incarnation == status.incarnation;
  if (trainer < slots_.size()) slots_[trainer].came = true;
  if (status.leaves) {
    reply.farewell = true;
    return HandleLeave(trainer, known, status.failure.substr(0, kLongestPayload));
  }
  if (replaced_.contains(status.incarnation)) {
    Fail("two trainers share the id {}; give each its own $trainer_id", trainer);
  }
  if (!known && !status.registration) return;
  if (!known && finish_ && !finish_->payload.empty())
    Fail("the job has failed: {}", finish_->payload);
  if (!known) Register(trainer, status.incarnation, *status.registration);
  Slot& slot = slots_[trainer];
  slot.peer = peer;
  slot.liveness.Heard();
  slot.reservation = {};
  trainers_[trainer].epsilon = std::max(trainers_[trainer].epsilon, status.epsilon);
  if (!std::exchange(trainers_[trainer].present, true)) {
    if (finish_) Send(trainer, *finish_);
    LOG_IF(INFO, shape_fixed_ && !finish_) << "trainer " << trainer << " has joined";
  }
  const uint64_t heard = status.scheduler == options_.incarnation ? status.heard : 0;
  if (status.result && heard == slot.instruction.number)
    RecordResult(trainer, std::move(*status.result));
  Instruct(slot, heard, reply);
}

void TrainerRegistry::HandleLeave(uint32_t trainer, bool known, const std::string& failure) {
  // Once the job runs, a process that never registered is no concern of it.
  if (!failure.empty() && (known || !shape_fixed_)) {
    failure_ = fmt::format("trainer {} failed: {}", trainer, failure);
  }
  if (trainer < slots_.size()) slots_[trainer].reservation = {};
  if (!known) return;
  trainers_[trainer].failed = !failure.empty();
  departure_ = age_;
  MarkAbsent(trainer, failure.empty() ? "it left" : failure);
}

void TrainerRegistry::Register(uint32_t trainer, uint64_t incarnation,
                               const Registration& registration) {
  if (const auto field = FirstDifference(InPairs(registration.settings), options_.settings)) {
    Fail("trainer {} disagrees with the scheduler: {}; give all the same flags", trainer, *field);
  }
  if (trainer >= slots_.size()) Fail("there is no trainer {}", trainer);
  if (registration.rows > 0) CheckShape(trainer, FromMessage(registration.shape));
  if (slots_[trainer].incarnation != 0) replaced_.insert(slots_[trainer].incarnation);
  MarkAbsent(trainer, "it was restarted");
  slots_[trainer].incarnation = incarnation;
  trainers_[trainer] = {.rows = registration.rows,
                        .rows_skipped = registration.rows_skipped,
                        .saves = registration.saves,
                        .epsilon = trainers_[trainer].epsilon,
                        .checksum = registration.checksum};
  resumed_ |= registration.reconnecting;
  if (registration.reconnecting) assigner_.Recall(registration.servers);
}

void TrainerRegistry::CheckShape(uint32_t trainer, const DataShape& shape) {
  DataShape common = options_.shape.value_or(shape);
  DataShape own = shape;
  // A trainer may well lack the highest classes.
  if (own.input && !shape_fixed_) common.tags = std::max(common.tags, own.tags);
  if (own.input) own.tags = std::max(common.tags, own.tags);
  if (const auto field = FirstDifference(own.ToSettings(), common.ToSettings())) {
    Fail("the data of trainer {} do not fit the job's: {}", trainer, *field);
  }
  if (own.NamesContradict(common)) {
    if (own.input)
      Fail("trainer {} has the job's columns in another order; put them in one", trainer);
    if (own.words == 0)
      Fail(
          "trainer {} has other columns than the job, or in another order or of other kinds; "
          "compare their logs, and "
          "see $id_columns and $ignore_columns",
          trainer);
    Fail(
        "trainer {} has another vocabulary than the job; give all the id files of one `rowhouse "
        "partition` or `prepare`",
        trainer);
  }
  if (common.names == 0) common.names = own.names;
  options_.shape = common;
}

void TrainerRegistry::MarkAbsent(uint32_t trainer, const std::string& cause) {
  trainers_[trainer].present = false;
  RecordResult(trainer, Problem(cause));
}

void TrainerRegistry::Tick() {
  age_ += tick_interval();
  for (Slot& slot : slots_) slot.reservation -= std::min(slot.reservation, tick_interval());
  for (uint32_t trainer = 0; trainer < slots_.size(); ++trainer) {
    Liveness& liveness = slots_[trainer].liveness;
    liveness.Tick(tick_interval());
    if (trainers_[trainer].present && liveness.dead())
      MarkAbsent(trainer, "it " + liveness.CauseOfDeath());
  }
}

}  // namespace rowhouse
