#include "worker/progress.h"

#include "ps/base/fail.h"
#include "ps/wire/packing.h"
#include "worker/job_state_generated.h"

namespace rowhouse {
namespace {

std::vector<uint64_t> ToList(const Traffic& traffic) {
  if (traffic.up == Traffic().up && traffic.down == Traffic().down) return {};
  return {traffic.up[0], traffic.up[1], traffic.down[0], traffic.down[1]};
}

Traffic FromList(const std::vector<uint64_t>& bytes) {
  return bytes.size() == 4 ? Traffic{{bytes[0], bytes[1]}, {bytes[2], bytes[3]}} : Traffic();
}

state::ProgressT ToSchema(const Progress& at) {
  return {{},      at.steps,          at.table_steps, at.data,          at.pass,
          at.step, at.score.examples, at.score.loss,  at.score.correct, at.stopping,
          at.due,  ToList(at.traffic)};
}

Progress FromSchema(const state::ProgressT& at) {
  return {at.steps,    at.table_steps, at.data,
          at.pass,     at.step,        {at.examples, at.loss, at.correct},
          at.stopping, at.due,         FromList(at.traffic)};
}

// All fields have 8 bytes: see docs/snapshot-format.md.
JobState FromVersion1(std::string_view bytes, size_t trainers, bool federated) {
  const auto whole = [&](size_t field) { return FromBytes<uint64_t>(&bytes[8 * field]); };
  const auto real = [&](size_t field) { return FromBytes<double>(&bytes[8 * field]); };
  JobState job;
  for (; job.trainers.size() < trainers && bytes.size() >= 80; bytes.remove_prefix(80)) {
    job.trainers.push_back(
        {whole(0), whole(1), whole(2), whole(3), whole(4), {whole(5), real(6), whole(7)}});
  }
  for (; !federated && bytes.size() >= 24; bytes.remove_prefix(24))
    job.history.push_back({.index = whole(0), .loss = real(1), .accuracy = real(2)});
  for (; federated && bytes.size() >= 104; bytes.remove_prefix(104)) {
    job.history.push_back({whole(0), whole(1), whole(2), real(3), real(4), real(5), real(6),
                           real(7), real(8),
                           FromList({whole(9), whole(10), whole(11), whole(12)})});
  }
  return job;
}

JobState FromSchema(const state::JobT& packed) {
  JobState job;
  for (const auto& trainer : packed.trainers) job.trainers.push_back(FromSchema(*trainer));
  for (const auto& at : packed.history) {
    job.history.push_back({at->index, at->trainers, at->examples, at->loss, at->train_accuracy,
                           at->test_loss, at->accuracy, at->seconds, at->epsilon,
                           FromList(at->traffic), at->auc, at->constant_loss});
  }
  return job;
}

}  // namespace

std::string Progress::ToPayload() const { return PackToString(ToSchema(*this)); }

Progress Progress::FromPayload(const std::string& payload) {
  return FromSchema(UnpackString<state::ProgressT>(payload));
}

std::string JobState::Pack() const {
  state::JobT job;
  for (const Progress& trainer : trainers)
    job.trainers.push_back(std::make_unique<state::ProgressT>(ToSchema(trainer)));
  for (const EpochRecord& at : history) {
    const state::EpochT epoch{{},
                              at.index,
                              at.trainers,
                              at.examples,
                              at.loss,
                              at.train_accuracy,
                              at.test_loss,
                              at.accuracy,
                              at.seconds,
                              at.epsilon,
                              ToList(at.traffic),
                              at.auc,
                              at.constant_loss};
    job.history.push_back(std::make_unique<state::EpochT>(epoch));
  }
  return PackToString(job);
}

JobState JobState::Unpack(const SnapshotLabel& label, size_t trainers, bool federated) {
  JobState job = label.state_version == 1 ? FromVersion1(label.state, trainers, federated)
                                          : FromSchema(UnpackString<state::JobT>(label.state));
  if (job.trainers.size() != trainers)
    Fail<InputError>("the snapshot of step {} does not say how far its trainers were", label.step);
  return job;
}

}  // namespace rowhouse
