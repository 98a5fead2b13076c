#include "worker/federated/switchboard.h"

#include <glog/logging.h>

#include <algorithm>
#include <utility>

#include "ps/base/fail.h"
#include "ps/wire/limits.h"

namespace rowhouse {
namespace {

Answer Problem(std::string cause) {
  Answer answer;
  answer.problem = std::move(cause);
  return answer;
}

}  // namespace

Switchboard::Switchboard(SwitchboardOptions options, Recruiter recruiter, Outbox& outbox)
    : options_(std::move(options)),
      recruiter_(std::move(recruiter)),
      outbox_(outbox),
      trainers_(options_.trainers),
      seats_(options_.trainers) {}

std::optional<DataShape> Switchboard::FixShape() {
  shape_fixed_ = true;
  return options_.shape;
}

void Switchboard::SetJob(uint64_t job, bool resumable, Provenance provenance) {
  job_ = job;
  resumable_ = resumable;
  provenance_ = std::move(provenance);
  provenance_.recruited |= recruited_;
}

// Gives a node that had another number before the record of its data.
void Switchboard::FindRecord(uint32_t trainer) {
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

void Switchboard::Stamp(uint32_t trainer, Order& order) {
  order.job = job_;
  order.resumable = resumable_;
  order.epsilon_unknown = provenance_.epsilon_unknown;
  if (provenance_.recruited) FindRecord(trainer);
  const auto record = provenance_.trainers.find(trainer);
  if (record != provenance_.trainers.end()) order.record = record->second.ToJson();
}

void Switchboard::Send(uint32_t trainer, Order order) {
  Seat& seat = seats_[trainer];
  seat.order = std::move(order);
  seat.order.number = ++orders_;
  Stamp(trainer, seat.order);
  awaited_ += std::exchange(seat.awaited, true) ? 0 : 1;
  if (!trainers_[trainer].present) return Settle(trainer, Problem("it is gone"));
  letters::ReplyT reply = ReplyTo(seat.incarnation);
  Instruct(seat, 0, reply);
  outbox_.Send(seat.peer, Encode(reply));
}

std::map<uint32_t, Answer> Switchboard::Collect() {
  for (uint32_t trainer = 0; awaited_ > 0; ++trainer) {
    Settle(trainer, Problem("it did not answer within --round_secs"));
  }
  return std::exchange(answers_, {});
}

void Switchboard::Settle(uint32_t trainer, Answer answer) {
  Seat& seat = seats_[trainer];
  if (!seat.awaited) return;
  if (!answer.record.empty()) {
    provenance_.trainers[trainer] = TrainerRecord::FromJson(answer.record);
    trainers_[trainer].checksum = provenance_.trainers[trainer].checksum;
  }
  seat.awaited = false;
  --awaited_;
  seat.order.letter = std::string();
  answers_[trainer] = std::move(answer);
}

void Switchboard::Finish(const std::string& failure) {
  finish_.emplace();
  finish_->kind = OrderKind::Finish;
  finish_->letter = failure;
  for (uint32_t trainer = 0; trainer < seats_.size(); ++trainer) Send(trainer, *finish_);
}

bool Switchboard::all_gone() const {
  return awaited_ == 0 && std::ranges::all_of(seats_, &Seat::came);
}

letters::ReplyT Switchboard::ReplyTo(uint64_t incarnation) const {
  letters::ReplyT reply;
  reply.incarnation = incarnation;
  reply.scheduler = options_.incarnation;
  reply.timeout_ms = ToMilliseconds(options_.timeout);
  return reply;
}

void Switchboard::Instruct(const Seat& seat, uint64_t heard, letters::ReplyT& reply) {
  reply.enrolled = true;
  if (!seat.awaited) return;
  reply.awaits = seat.order.number;
  if (heard != seat.order.number) reply.order = std::make_unique<Order>(seat.order);
}

void Switchboard::Handle(const Envelope& envelope) {
  std::optional<letters::StatusT> status = DecodeStatus(envelope.message);
  letters::ReplyT reply = ReplyTo(status ? status->incarnation : 0);
  try {
    if (!status) Fail("this is a scheduler, and the message is not of its protocol");
    status->enlists.empty() ? Hear(envelope.peer, *status, reply) : Enlist(*status, reply);
  } catch (const Error& error) {
    reply.refusal = error.what();
  }
  outbox_.Send(envelope.peer, Encode(reply));
}

void Switchboard::Enlist(const letters::StatusT& status, letters::ReplyT& reply) {
  if (finish_) Fail("the job is over");
  const auto claim = [&](uint32_t trainer) {
    if (trainers_[trainer].present || seats_[trainer].promise > Duration::zero()) return false;
    seats_[trainer].promise = 5 * options_.timeout;
    return true;
  };
  if (const auto flags =
          recruiter_.Enlist(status.incarnation, status.enlists, options_.trainers, claim)) {
    reply.assignment = InTurn(*flags);
    recruited_ = provenance_.recruited = true;
  }
}

void Switchboard::Hear(Peer peer, letters::StatusT& status, letters::ReplyT& reply) {
  const uint32_t trainer = status.trainer;
  const bool known = trainer < seats_.size() && seats_[trainer].incarnation == status.incarnation;
  if (trainer < seats_.size()) seats_[trainer].came = true;
  if (status.leaves) {
    reply.farewell = true;
    return SeeOff(trainer, known, status.failure.substr(0, kLongestNote));
  }
  if (replaced_.contains(status.incarnation)) {
    Fail("two trainers share the id {}; give each its own --trainer_id", trainer);
  }
  if (!known && !status.enrolment) return;
  if (!known && finish_ && !finish_->letter.empty())
    Fail("the job has failed: {}", finish_->letter);
  if (!known) Enrol(trainer, status.incarnation, *status.enrolment);
  Seat& seat = seats_[trainer];
  seat.peer = peer;
  seat.silence = {};
  seat.promise = {};
  trainers_[trainer].epsilon = std::max(trainers_[trainer].epsilon, status.epsilon);
  if (!std::exchange(trainers_[trainer].present, true)) {
    if (finish_) Send(trainer, *finish_);
    LOG_IF(INFO, shape_fixed_ && !finish_) << "trainer " << trainer << " has joined";
  }
  const uint64_t heard = status.scheduler == options_.incarnation ? status.heard : 0;
  if (status.answer && heard == seat.order.number) Settle(trainer, std::move(*status.answer));
  Instruct(seat, heard, reply);
}

void Switchboard::SeeOff(uint32_t trainer, bool known, const std::string& failure) {
  // Once the job runs, a process that never enrolled is no concern of it.
  if (!failure.empty() && (known || !shape_fixed_)) {
    failure_ = fmt::format("trainer {} failed: {}", trainer, failure);
  }
  if (trainer < seats_.size()) seats_[trainer].promise = {};
  if (!known) return;
  trainers_[trainer].failed = !failure.empty();
  departure_ = age_;
  Lose(trainer, failure.empty() ? "it left" : failure);
}

void Switchboard::Enrol(uint32_t trainer, uint64_t incarnation, const Enrolment& enrolment) {
  if (const auto field = FirstDifference(InPairs(enrolment.settings), options_.settings)) {
    Fail("trainer {} disagrees with the scheduler: {}; give all the same flags", trainer, *field);
  }
  if (trainer >= seats_.size()) Fail("there is no trainer {}", trainer);
  if (enrolment.rows > 0) CheckShape(trainer, FromLetter(enrolment.shape));
  if (seats_[trainer].incarnation != 0) replaced_.insert(seats_[trainer].incarnation);
  Lose(trainer, "it was restarted");
  seats_[trainer].incarnation = incarnation;
  trainers_[trainer] = {.rows = enrolment.rows,
                        .rows_skipped = enrolment.rows_skipped,
                        .saves = enrolment.saves,
                        .epsilon = trainers_[trainer].epsilon,
                        .checksum = enrolment.checksum};
  resumed_ |= enrolment.veteran;
  if (enrolment.veteran) recruiter_.Recall(enrolment.servers);
}

void Switchboard::CheckShape(uint32_t trainer, const DataShape& shape) {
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
    Fail(
        "trainer {} has another vocabulary than the job; give all the id files of one `rowhouse "
        "partition` or `prepare`",
        trainer);
  }
  if (common.names == 0) common.names = own.names;
  options_.shape = common;
}

void Switchboard::Lose(uint32_t trainer, const std::string& cause) {
  trainers_[trainer].present = false;
  Settle(trainer, Problem(cause));
}

void Switchboard::Tick() {
  age_ += tick_interval();
  for (Seat& seat : seats_) seat.promise -= std::min(seat.promise, tick_interval());
  for (uint32_t trainer = 0; trainer < seats_.size(); ++trainer) {
    if (!trainers_[trainer].present ||
        (seats_[trainer].silence += tick_interval()) <= options_.timeout)
      continue;
    Lose(trainer, fmt::format("it has been silent for {} s", ToSeconds(options_.timeout)));
  }
}

}  // namespace rowhouse
