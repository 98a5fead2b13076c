#include "worker/federated/participant.h"

#include <glog/logging.h>

#include <array>
#include <cmath>

#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "ps/table/checks.h"
#include "ps/table/update.h"
#include "worker/federated/masked_update.h"
#include "worker/federated/privacy/secure_sum.h"
#include "worker/strategy/fedavg.h"
#include "worker/trainer.h"

namespace rowhouse {
namespace {

// Trouble that costs a trainer this round only.
class SitsOut : public Error {
 public:
  using Error::Error;
};

// So many batches as one pass, going through the rows as often as that takes.
class RoundFeed final : public Feed {
 public:
  RoundFeed(const TrainingRows& rows, uint64_t seed, uint32_t batch_size, uint64_t batches)
      : epochs_(rows.NewFeed({.seed = seed, .batch_size = batch_size, .end = batches})),
        batches_(batches) {}

  uint64_t batches() const override { return batches_; }
  uint64_t fingerprint() const override { return epochs_->fingerprint(); }
  void Read(uint32_t /*pass*/, uint64_t number, Batch& batch) override {
    epochs_->Read(number / epochs_->batches(), number % epochs_->batches(), batch);
  }

 private:
  std::unique_ptr<Feed> epochs_;
  uint64_t batches_;
};

struct Tally final : Observer {
  void PassStarted(uint32_t /*pass*/) override {}
  void BatchDone(uint32_t /*pass*/, uint64_t /*batch*/, const Score& batch_score) override {
    score += batch_score;
  }
  Task PassDone(uint32_t /*pass*/, Score /*score*/, Store& /*store*/,
                std::span<const TableSpec> /*tables*/) override {
    co_return;
  }

  Score score;
};

class Participant {
 public:
  Participant(const ParticipantOptions& options, const TrainingRows& rows, Site& site, Line& line,
              Workshop& workshop)
      : options_(options),
        federation_(options.federation),
        rows_(rows),
        site_(site),
        line_(line),
        workshop_(workshop),
        records_(options.records, rows) {}

  Task Run(Enrolment enrolment) {
    enrolment.checksum = records_.Record(nullptr).checksum;
    co_await site_.Until([&] {
      line_.Enrol(std::move(enrolment));
      return true;
    });
    for (;;) {
      co_await site_.Until([&] { return (order_ = line_.TakeOrder()).has_value(); });
      if (order_->kind == OrderKind::Finish) break;
      answer_ = Answer();
      try {
        co_await Obey(*order_);
      } catch (const Error& error) {
        if (!CostsOnlyTheRound(error)) throw;
        answer_.problem = error.what();
        LOG(WARNING) << fmt::format("trainer {} sits out round {}: {}", options_.trainer,
                                    order_->round, error.what());
      }
      co_await site_.Until([&] {
        line_.Give(std::move(answer_), epsilon_);
        return true;
      });
      site_.Close(std::nullopt);
    }
    if (!order_->letter.empty()) Fail("the scheduler failed: {}", order_->letter);
    if (options_.privacy.enabled()) ReportPrivacy(*order_, records_.OpenLedger(order_->job));
  }

 private:
  bool CostsOnlyTheRound(const Error& error) {
    // The scheduler has reached every server, so one that has never answered here is at a wrong
    // address.
    if (!reached_servers_ && dynamic_cast<const TimeoutError*>(&error) != nullptr &&
        site_.store() != nullptr && !site_.store()->all_answered())
      return false;
    if (PendingInterrupt() != 0 || dynamic_cast<const InputError*>(&error) != nullptr) return false;
    return dynamic_cast<const SitsOut*>(&error) != nullptr ||
           (site_.store() != nullptr && site_.store()->ended());
  }

  static std::optional<TrainerRecord> RecordIn(const Order& order) {
    if (order.record.empty()) return std::nullopt;
    return TrainerRecord::FromJson(order.record);
  }

  // Throws InputError unless this trainer has the rows and the ledger that the job knows it by.
  void CheckRecord(const Order& order) {
    const std::optional<TrainerRecord> saved = RecordIn(order);
    if (saved && order.resumable) {
      records_.CheckRows(*saved);
      if (options_.privacy.enabled()) records_.CheckLedger(LedgerOf(order), *saved);
    }
    records_.Prepare();
  }

  bool HasPrivateRun(const Order& order) const {
    return privacy_ && privacy_->ledger().job() == order.job;
  }

  Ledger LedgerOf(const Order& order) const {
    return HasPrivateRun(order) ? privacy_->ledger() : records_.OpenLedger(order.job);
  }

  void GiveRecord(const Order& order) {
    if (!options_.privacy.enabled()) {
      if (order.resumable) answer_.record = records_.Record(nullptr).ToJson();
      return;
    }
    const Ledger ledger = LedgerOf(order);
    answer_.record = records_.Record(&ledger).ToJson();
    if (!ledger.incomplete())
      answer_.paid_rounds = StepsIn(ledger.Spent()) / std::max<uint64_t>(StepsOfARound(), 1);
    ReportPrivacy(order, ledger);
  }

  void ReportPrivacy(const Order& order, const Ledger& ledger) {
    epsilon_ = ledger.Epsilon(options_.privacy.delta);
    const bool known = order.job != 0 && !order.epsilon_unknown &&
                       Covers(ledger, RecordIn(order).value_or(TrainerRecord()));
    workshop_.PrivacySpent(known ? epsilon_ : NAN);
  }

  Task Obey(const Order& order) {
    if (order.kind == OrderKind::Train) {
      co_await TrainRound(order);
    } else if (order.kind == OrderKind::RollCall) {
      CheckRecord(order);
      GiveRecord(order);
    } else if (order.kind == OrderKind::Save) {
      workshop_.ModelFor(FromLetter(order.shape));
      co_await workshop_.Save(order.round, Visit(order));
    } else if (order.kind == OrderKind::Advertise && federation_.secure_threshold != 0) {
      masker_ = std::make_unique<Masker>(options_.trainer, federation_.secure_threshold,
                                         federation_.cohort);
      answer_.letter = masker_->Advertise();
    } else if (order.kind == OrderKind::Share) {
      WithMasker([&](Masker& masker) { answer_.letter = masker.Share(order.letter); });
    } else {
      WithMasker([&](Masker& masker) { answer_.letter = masker.Reveal(order.letter); });
      masker_ = nullptr;
    }
  }

  void WithMasker(const std::function<void(Masker&)>& step) {
    if (!masker_) throw SitsOut("it has missed the start of the round");
    try {
      step(*masker_);
    } catch (const Error& error) {
      throw SitsOut(error.what());
    }
  }

  RemoteStore& Visit(const Order& order) {
    SessionOptions guest = options_.session;
    guest.client = GuestId(options_.trainer);
    guest.invitation = order.invitation;
    guest.startup_timeout = guest.timeout;
    return site_.Open(guest);
  }

  uint64_t StepsOfARound() const {
    if (federation_.local_steps != 0) return federation_.local_steps;
    return federation_.local_epochs * rows_.BatchesOf(options_.loop.batch_size);
  }

  float RateFactor(uint32_t round) const {
    const TableSpec scheduled{
        .optimizer = {.rate = 1, .schedule = options_.loop.schedule.InSteps(federation_.rounds)}};
    return Update(scheduled, Action::kOptimize, round - 1).rate;
  }

  Task TrainRound(const Order& order) {
    CheckRecord(order);
    if (rows_.count() == 0) throw SitsOut("it has no rows");
    const Model& model = workshop_.ModelFor(FromLetter(order.shape));
    const uint64_t steps = StepsOfARound();
    // Before any privacy is spent.
    co_await Visit(order).Declare({});
    reached_servers_ = true;
    if (!options_.privacy.enabled()) {
      const uint64_t seed = Mix(Mix(options_.loop.seed, order.round), options_.trainer);
      RoundFeed feed(rows_, seed, options_.loop.batch_size, steps);
      co_await TrainOn(model, feed, order);
      co_return;
    }
    if (!HasPrivateRun(order)) {
      const uint64_t planned = steps * std::max(order.planned_rounds, 1U);
      privacy_ = std::make_unique<PrivateRun>(options_.privacy, LedgerOf(order), model,
                                              *rows_.cache(), options_.loop.batch_size, planned);
    }
    // Without snapshots another node may take a seat. It might have the same rows.
    Inherit(privacy_->ledger(), RecordIn(order).value_or(TrainerRecord()));
    // Or else the steps that follow could pass for the missing ones.
    if (order.epsilon_unknown) privacy_->ledger().MarkIncomplete();
    if (!privacy_->Pay(steps)) throw SitsOut("it has spent its --dp_epsilon");
    epsilon_ = privacy_->epsilon();
    const std::unique_ptr<Feed> feed = privacy_->PaidFeed(steps);
    co_await TrainOn(privacy_->model(), *feed, order);
  }

  Task TrainOn(const Model& model, Feed& feed, const Order& order) {
    RemoteStore& servers = *site_.store();
    Tally tally;
    FedAvg strategy(servers, RateFactor(order.round), federation_.prox_mu,
                    [&](std::vector<Push> update) {
                      return Deliver(servers, std::move(update), tally.score, order);
                    });
    // In its round a client is a team of one, which meets at a store without tables.
    LocalStore alone;
    const TrainerOptions once{.split = DataSplit::kOwn};
    co_await Train(once, model, feed, alone, strategy, tally);
    answer_.bytes_up = servers.traffic().up[0];
    answer_.bytes_down = servers.traffic().down[0];
    GiveRecord(order);
    workshop_.RoundDone(order.round, tally.score);
  }

  Task Deliver(Store& servers, std::vector<Push> update, Score score, const Order& order) {
    const auto examples = static_cast<double>(score.examples);
    answer_.examples = score.examples;
    const std::array scores = {static_cast<float>(score.loss / examples),
                               static_cast<float>(static_cast<double>(score.correct) / examples)};
    Transfer transfer;
    if (federation_.secure_threshold == 0) {
      answer_.scores.assign(scores.begin(), scores.end());
      Exchange deposit{.pushes = std::move(update), .deposit = Deposit::kPlain};
      co_await servers.Run(deposit, transfer);
      co_return;
    }
    MaskedUpdate masked(MaskedUpdate::ValuesOf(update));
    uint32_t* next = masked.words().data();
    size_t clamped = 0;
    for (const Push& push : update) {
      CheckFinite(*push.table, push.values);
      clamped += Quantize(push.values, order.share, next);
      next += push.values.size();
    }
    Quantize(scores, order.share, next);
    next[scores.size()] = scores[0] > kLargestQuantized ? 1 : 0;
    LOG_IF(WARNING, clamped > 0) << fmt::format(
        "round {}: {} weights moved further than secure aggregation can carry; lower --base_lr",
        order.round, clamped);
    WithMasker([&](Masker& masker) { masker.Mask(order.letter, masked.words()); });
    answer_.masked_scores.assign(masked.scores().begin(), masked.scores().end());
    Exchange deposit = masked.Instead(std::move(update));
    co_await servers.Run(deposit, transfer);
  }

  const ParticipantOptions& options_;
  const FederationOptions& federation_;
  const TrainingRows& rows_;
  Site& site_;
  Line& line_;
  Workshop& workshop_;
  OwnRecords records_;
  double epsilon_ = 0;
  std::optional<Order> order_;
  Answer answer_;
  bool reached_servers_ = false;
  std::unique_ptr<Masker> masker_;
  std::unique_ptr<PrivateRun> privacy_;
};

}  // namespace

Task TakeLeave(Site& site, Line& line, std::string failure) {
  site.Close(failure.empty() ? std::nullopt : std::optional(failure));
  bool said = false;
  try {
    co_await site.Until([&] {
      if (!std::exchange(said, true)) line.Leave(failure);
      return line.has_left();
    });
  } catch (const Error&) {
    // The scheduler will notice the silence instead.
  }
}

Task Participate(ParticipantOptions options, Enrolment enrolment, const TrainingRows& rows,
                 Site& site, Line& line, Workshop& workshop) {
  std::optional<Participant> participant;
  std::exception_ptr error;
  std::string failure;
  try {
    co_await participant.emplace(options, rows, site, line, workshop).Run(std::move(enrolment));
  } catch (const Interrupted&) {
    error = std::current_exception();  // no failure of the job's: this trainer may come back
  } catch (const std::exception& cause) {
    error = std::current_exception();
    failure = cause.what();
  }
  co_await TakeLeave(site, line, failure);
  if (error) std::rethrow_exception(error);
}

}  // namespace rowhouse
