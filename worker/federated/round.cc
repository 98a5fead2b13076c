#include "worker/federated/round.h"

#include <fmt/format.h>
#include <glog/logging.h>

#include "worker/federated/masked_update.h"

namespace rowhouse {

RoundRunner::RoundRunner(const FederationOptions& options, Driver& driver,
                         TrainerRegistry& registry, Instruction instruction,
                         std::span<const CohortMember> cohort)
    : options_(options),
      driver_(driver),
      registry_(registry),
      instruction_(std::move(instruction)) {
  for (const CohortMember& member : cohort) {
    cohort_[member.trainer] = member;
    total_weight_ += member.weight;
  }
}

float RoundRunner::ShareOf(uint32_t trainer) const {
  return static_cast<float>(cohort_.at(trainer).weight / total_weight_);
}

Payloads RoundRunner::EmptyPayloads() const {
  Payloads payloads;
  for (const auto& [trainer, member] : cohort_) payloads[trainer];
  return payloads;
}

Payloads RoundRunner::ResultPayloads() const {
  Payloads payloads;
  for (const auto& [trainer, result] : results_) payloads[trainer] = result.payload;
  return payloads;
}

Task RoundRunner::Ask(InstructionKind kind, const Payloads& payloads) {
  std::optional<Duration> start;
  co_await driver_.Until([&] {
    if (!start) {
      start = registry_.age();
      for (const auto& [trainer, payload] : payloads) {
        Instruction instruction = instruction_;
        instruction.kind = kind;
        instruction.planned_rounds = cohort_.at(trainer).planned_rounds;
        instruction.share = ShareOf(trainer);
        instruction.payload = payload;
        registry_.Send(trainer, std::move(instruction));
      }
    }
    const bool late =
        options_.patience != Duration::zero() && registry_.age() - *start > options_.patience;
    if (registry_.awaits_results() && !late) return false;
    results_ = registry_.Collect();
    return true;
  });
  std::erase_if(results_, [&](const auto& entry) {
    const auto& [trainer, result] = entry;
    traffic_ += {{result.bytes_up}, {result.bytes_down}};
    LOG_IF(WARNING, !result.problem.empty() && kind != InstructionKind::CheckRecord) << fmt::format(
        "round {} goes on without trainer {}: {}", instruction_.round, trainer, result.problem);
    return !result.problem.empty();
  });
}

Task RoundRunner::Tell(InstructionKind kind) {
  const Payloads payloads = EmptyPayloads();
  co_await Ask(kind, payloads);
}

Task RoundRunner::Run(Store& store, std::span<const TableSpec> tables, RoundCommit& commit,
                      EpochRecord& record) {
  if (options_.secure_threshold == 0) {
    co_await RunPlain(commit, record);
  } else {
    co_await RunSecure(store, tables, commit, record);
  }
  record.traffic += traffic_;
  LOG_IF(WARNING, record.trainers == 0)
      << fmt::format("round {} is abandoned: fewer than {} trainers came through",
                     instruction_.round, options_.min_cohort);
}

Task RoundRunner::RunPlain(RoundCommit& commit, EpochRecord& record) {
  const Payloads payloads = EmptyPayloads();
  co_await Ask(InstructionKind::Train, payloads);
  if (results_.size() < options_.min_cohort) co_return;
  std::array<double, 2> sums{};  // of the loss and the accuracy
  double shares = 0;
  for (auto& [trainer, result] : results_) {
    commit.contributors.push_back(ParticipantId(trainer));
    commit.weights.push_back(cohort_.at(trainer).weight);
    record.examples += result.examples;
    shares += ShareOf(trainer);
    result.scores.resize(sums.size(), NAN);
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += ShareOf(trainer) * result.scores[i];
  }
  record.trainers = results_.size();
  record.loss = sums[0] / shares;
  record.train_accuracy = sums[1] / shares;
}

Task RoundRunner::RunSecure(Store& store, std::span<const TableSpec> tables, RoundCommit& commit,
                            EpochRecord& record) {
  Unmasker unmasker(options_.secure_threshold);
  std::optional<Payloads> payloads = EmptyPayloads();
  co_await Ask(InstructionKind::Advertise, *payloads);
  payloads = unmasker.Rosters(ResultPayloads());
  if (!payloads) co_return;
  co_await Ask(InstructionKind::Share, *payloads);
  payloads = unmasker.Deliver(ResultPayloads());
  if (!payloads) co_return;
  co_await Ask(InstructionKind::Train, *payloads);
  if (results_.size() < options_.min_cohort) co_return;

  // From here on these are the survivors, on every shard and whoever else may still drop out.
  std::vector<Push> pushes;
  for (const TableSpec& table : tables) pushes.push_back({&table});
  MaskedUpdate correction(MaskedUpdate::ValuesOf(pushes));
  std::vector<uint32_t> survivors;
  uint64_t examples = 0;
  double shares = 0;
  for (auto& [trainer, result] : results_) {
    survivors.push_back(trainer);
    examples += result.examples;
    shares += ShareOf(trainer);
    result.masked_scores.resize(MaskedUpdate::kScores);
    for (size_t i = 0; i < MaskedUpdate::kScores; ++i)
      correction.scores()[i] += result.masked_scores[i];
  }
  payloads = unmasker.Survivors(survivors);
  if (!payloads) co_return;
  co_await Ask(InstructionKind::Reveal, *payloads);
  if (!unmasker.Unmask(ResultPayloads(), correction.words())) co_return;
  Exchange staging = correction.Stage(std::move(pushes));
  Transfer transfer;
  co_await store.Run(staging, transfer);

  commit.contributors.push_back(0);  // the scheduler
  for (const uint32_t trainer : survivors) commit.contributors.push_back(ParticipantId(trainer));
  commit.weights.assign(commit.contributors.size(), 1);
  commit.unit = 1 / (kQuantizeScale * shares);
  record.trainers = survivors.size();
  record.examples = examples;
  record.loss = static_cast<int32_t>(correction.scores()[0]) * commit.unit;
  record.train_accuracy = static_cast<int32_t>(correction.scores()[1]) * commit.unit;
  if (const uint32_t too_large = correction.scores()[2]; too_large > 0) {
    record.loss = NAN;
    LOG(WARNING) << fmt::format(
        "round {} reports no loss: that of {} trainers is above {}, the most that secure "
        "aggregation carries",
        instruction_.round, too_large, kLargestQuantized);
  }
}

}  // namespace rowhouse
