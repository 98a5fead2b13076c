#include "worker/federated/round.h"

#include <fmt/core.h>
#include <glog/logging.h>

#include "worker/federated/masked_update.h"

namespace rowhouse {

RoundConductor::RoundConductor(const FederationOptions& options, Site& site, Switchboard& board,
                               Order order, std::span<const CohortMember> cohort)
    : options_(options), site_(site), board_(board), order_(std::move(order)) {
  for (const CohortMember& member : cohort) {
    cohort_[member.trainer] = member;
    total_weight_ += member.weight;
  }
}

float RoundConductor::ShareOf(uint32_t trainer) const {
  return static_cast<float>(cohort_.at(trainer).weight / total_weight_);
}

Letters RoundConductor::BlankLetters() const {
  Letters letters;
  for (const auto& [trainer, member] : cohort_) letters[trainer];
  return letters;
}

Letters RoundConductor::AnswersAsLetters() const {
  Letters letters;
  for (const auto& [trainer, answer] : answers_) letters[trainer] = answer.letter;
  return letters;
}

Task RoundConductor::Ask(OrderKind kind, const Letters& letters) {
  std::optional<Duration> start;
  co_await site_.Until([&] {
    if (!start) {
      start = board_.age();
      for (const auto& [trainer, letter] : letters) {
        Order order = order_;
        order.kind = kind;
        order.planned_rounds = cohort_.at(trainer).planned_rounds;
        order.share = ShareOf(trainer);
        order.letter = letter;
        board_.Send(trainer, std::move(order));
      }
    }
    const bool late =
        options_.patience != Duration::zero() && board_.age() - *start > options_.patience;
    if (board_.awaits_answers() && !late) return false;
    answers_ = board_.Collect();
    return true;
  });
  std::erase_if(answers_, [&](const auto& entry) {
    const auto& [trainer, answer] = entry;
    traffic_ += {{answer.bytes_up}, {answer.bytes_down}};
    LOG_IF(WARNING, !answer.problem.empty() && kind != OrderKind::RollCall) << fmt::format(
        "round {} goes on without trainer {}: {}", order_.round, trainer, answer.problem);
    return !answer.problem.empty();
  });
}

Task RoundConductor::Tell(OrderKind kind) {
  const Letters letters = BlankLetters();
  co_await Ask(kind, letters);
}

Task RoundConductor::Run(Store& store, std::span<const TableSpec> tables, Settlement& settlement,
                         RoundRecord& record) {
  if (options_.secure_threshold == 0) {
    co_await RunPlain(settlement, record);
  } else {
    co_await RunSecure(store, tables, settlement, record);
  }
  record.traffic += traffic_;
  LOG_IF(WARNING, record.trainers == 0)
      << fmt::format("round {} is abandoned: fewer than {} trainers came through", order_.round,
                     options_.min_cohort);
}

Task RoundConductor::RunPlain(Settlement& settlement, RoundRecord& record) {
  const Letters letters = BlankLetters();
  co_await Ask(OrderKind::Train, letters);
  if (answers_.size() < options_.min_cohort) co_return;
  std::array<double, 2> sums{};  // of the loss and the accuracy
  double shares = 0;
  for (auto& [trainer, answer] : answers_) {
    settlement.depositors.push_back(GuestId(trainer));
    settlement.weights.push_back(cohort_.at(trainer).weight);
    record.examples += answer.examples;
    shares += ShareOf(trainer);
    answer.scores.resize(sums.size(), NAN);
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += ShareOf(trainer) * answer.scores[i];
  }
  record.trainers = answers_.size();
  record.loss = sums[0] / shares;
  record.train_accuracy = sums[1] / shares;
}

Task RoundConductor::RunSecure(Store& store, std::span<const TableSpec> tables,
                               Settlement& settlement, RoundRecord& record) {
  Unmasker unmasker(options_.secure_threshold);
  std::optional<Letters> letters = BlankLetters();
  co_await Ask(OrderKind::Advertise, *letters);
  letters = unmasker.Rosters(AnswersAsLetters());
  if (!letters) co_return;
  co_await Ask(OrderKind::Share, *letters);
  letters = unmasker.Deliver(AnswersAsLetters());
  if (!letters) co_return;
  co_await Ask(OrderKind::Train, *letters);
  if (answers_.size() < options_.min_cohort) co_return;

  // From here on these are the survivors, on every shard and whoever else may still drop out.
  std::vector<Push> pushes;
  for (const TableSpec& table : tables) pushes.push_back({&table});
  MaskedUpdate correction(MaskedUpdate::ValuesOf(pushes));
  std::vector<uint32_t> survivors;
  uint64_t examples = 0;
  double shares = 0;
  for (auto& [trainer, answer] : answers_) {
    survivors.push_back(trainer);
    examples += answer.examples;
    shares += ShareOf(trainer);
    answer.masked_scores.resize(MaskedUpdate::kScores);
    for (size_t i = 0; i < MaskedUpdate::kScores; ++i)
      correction.scores()[i] += answer.masked_scores[i];
  }
  letters = unmasker.Survivors(survivors);
  if (!letters) co_return;
  co_await Ask(OrderKind::Reveal, *letters);
  if (!unmasker.Unmask(AnswersAsLetters(), correction.words())) co_return;
  Exchange deposit = correction.Instead(std::move(pushes));
  Transfer transfer;
  co_await store.Run(deposit, transfer);

  settlement.depositors.push_back(0);  // the scheduler
  for (const uint32_t trainer : survivors) settlement.depositors.push_back(GuestId(trainer));
  settlement.weights.assign(settlement.depositors.size(), 1);
  settlement.unit = 1 / (kQuantizeScale * shares);
  record.trainers = survivors.size();
  record.examples = examples;
  record.loss = static_cast<int32_t>(correction.scores()[0]) * settlement.unit;
  record.train_accuracy = static_cast<int32_t>(correction.scores()[1]) * settlement.unit;
  if (const uint32_t too_large = correction.scores()[2]; too_large > 0) {
    record.loss = NAN;
    LOG(WARNING) << fmt::format(
        "round {} reports no loss: that of {} trainers is above {}, the most that secure "
        "aggregation carries",
        order_.round, too_large, kLargestQuantized);
  }
}

}  // namespace rowhouse
