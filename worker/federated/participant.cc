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
class SkipsRound : public Error {
 public:
  using Error::Error;
};

// A single pass of a given number of batches, which goes through the rows as often as that takes.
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
  Participant(const ParticipantOptions& options, const TrainingRows& rows, Driver& driver,
              SchedulerClient& scheduler_client, ParticipantDelegate& delegate)
      : options_(options),
        federation_(options.federation),
        rows_(rows),
        driver_(driver),
        scheduler_(scheduler_client),
        delegate_(delegate),
        records_(options.records, rows) {}

  Task Run(Registration registration) {
    registration.checksum = records_.Record(nullptr).checksum;
    co_await driver_.Until([&] {
      scheduler_.Register(std::move(registration));
      return true;
    });
    for (;;) {
      co_await driver_.Until(
          [&] { return (instruction_ = scheduler_.TakeInstruction()).has_value(); });
      if (instruction_->kind == InstructionKind::Finish) break;
      result_ = Result();
      try {
        co_await Execute(*instruction_);
      } catch (const Error& error) {
        if (!CostsOnlyTheRound(error)) throw;
        result_.problem = error.what();
        LOG(WARNING) << fmt::format("trainer {} sits out round {}: {}", options_.trainer,
                                    instruction_->round, error.what());
      }
      co_await driver_.Until([&] {
        scheduler_.SendResult(std::move(result_), epsilon_);
        return true;
      });
      driver_.Close(std::nullopt);
    }
    if (!instruction_->payload.empty()) Fail("the scheduler failed: {}", instruction_->payload);
    if (options_.privacy.enabled())
      ReportPrivacy(*instruction_, records_.OpenLedger(instruction_->job));
  }

 private:
  bool CostsOnlyTheRound(const Error& error) {
    // The scheduler has reached every server, so one that has never answered here is at a wrong
    // address.
    if (!reached_servers_ && dynamic_cast<const TimeoutError*>(&error) != nullptr &&
        driver_.store() != nullptr && !driver_.store()->all_answered())
      return false;
    if (PendingInterrupt() != 0 || dynamic_cast<const InputError*>(&error) != nullptr) return false;
    return dynamic_cast<const SkipsRound*>(&error) != nullptr ||
           (driver_.store() != nullptr && driver_.store()->ended());
  }

  static std::optional<TrainerRecord> RecordIn(const Instruction& instruction) {
    if (instruction.record.empty()) return std::nullopt;
    return TrainerRecord::FromJson(instruction.record);
  }

  // Throws InputError unless this trainer has the rows and the ledger that the job knows it by.
  void CheckRecord(const Instruction& instruction) {
    const std::optional<TrainerRecord> saved = RecordIn(instruction);
    if (saved && instruction.resumable) {
      records_.CheckRows(*saved);
      if (options_.privacy.enabled()) records_.CheckLedger(LedgerOf(instruction), *saved);
    }
    records_.Prepare();
  }

  bool HasPrivateRun(const Instruction& instruction) const {
    return privacy_ && privacy_->ledger().job() == instruction.job;
  }

  Ledger LedgerOf(const Instruction& instruction) const {
    return HasPrivateRun(instruction) ? privacy_->ledger() : records_.OpenLedger(instruction.job);
  }

  void GiveRecord(const Instruction& instruction) {
    if (!options_.privacy.enabled()) {
      if (instruction.resumable) result_.record = records_.Record(nullptr).ToJson();
      return;
    }
    const Ledger ledger = LedgerOf(instruction);
    result_.record = records_.Record(&ledger).ToJson();
    if (!ledger.incomplete())
      result_.paid_rounds = StepsIn(ledger.Spent()) / std::max<uint64_t>(StepsOfARound(), 1);
    ReportPrivacy(instruction, ledger);
  }

  void ReportPrivacy(const Instruction& instruction, const Ledger& ledger) {
    epsilon_ = ledger.Epsilon(options_.privacy.delta);
    const bool known = instruction.job != 0 && !instruction.epsilon_unknown &&
                       Covers(ledger, RecordIn(instruction).value_or(TrainerRecord()));
    delegate_.PrivacySpent(known ? epsilon_ : NAN);
  }

  Task Execute(const Instruction& instruction) {
    if (instruction.kind == InstructionKind::Train) {
      co_await TrainRound(instruction);
    } else if (instruction.kind == InstructionKind::CheckRecord) {
      CheckRecord(instruction);
      GiveRecord(instruction);
    } else if (instruction.kind == InstructionKind::Save) {
      delegate_.ModelFor(FromMessage(instruction.shape));
      co_await delegate_.Save(instruction.round, OpenSession(instruction));
    } else if (instruction.kind == InstructionKind::Advertise &&
               federation_.secure_threshold != 0) {
      masker_ = std::make_unique<Masker>(options_.trainer, federation_.secure_threshold,
                                         federation_.cohort);
      result_.payload = masker_->Advertise();
    } else if (instruction.kind == InstructionKind::Share) {
      WithMasker([&](Masker& masker) { result_.payload = masker.Share(instruction.payload); });
    } else {
      WithMasker([&](Masker& masker) { result_.payload = masker.Reveal(instruction.payload); });
      masker_ = nullptr;
    }
  }

  void WithMasker(const std::function<void(Masker&)>& step) {
    if (!masker_) throw SkipsRound("it has missed the start of the round");
    try {
      step(*masker_);
    } catch (const Error& error) {
      throw SkipsRound(error.what());
    }
  }

  RemoteStore& OpenSession(const Instruction& instruction) {
    SessionOptions session = options_.session;
    session.client = ParticipantId(options_.trainer);
    session.round_token = instruction.round_token;
    session.startup_timeout = session.timeout;
    return driver_.Open(session);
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

  Task TrainRound(const Instruction& instruction) {
    CheckRecord(instruction);
    if (rows_.count() == 0) throw SkipsRound("it has no rows");
    const Model& model = delegate_.ModelFor(FromMessage(instruction.shape));
    const uint64_t steps = StepsOfARound();
    // Before any privacy is spent.
    co_await OpenSession(instruction).Declare({});
    reached_servers_ = true;
    if (!options_.privacy.enabled()) {
      const uint64_t seed = Mix(Mix(options_.loop.seed, instruction.round), options_.trainer);
      RoundFeed feed(rows_, seed, options_.loop.batch_size, steps);
      co_await TrainOn(model, feed, instruction);
      co_return;
    }
    if (!HasPrivateRun(instruction)) {
      const uint64_t planned = steps * std::max(instruction.planned_rounds, 1U);
      privacy_ = std::make_unique<PrivateRun>(options_.privacy, LedgerOf(instruction), model,
                                              *rows_.cache(), options_.loop.batch_size, planned);
    }
    // Without snapshots another node may take over this trainer's number, perhaps with the same
    // rows, so it takes over what they have spent too.
    Inherit(privacy_->ledger(), RecordIn(instruction).value_or(TrainerRecord()));
    // Without the mark, later steps could be mistaken for those that no ledger counted.
    if (instruction.epsilon_unknown) privacy_->ledger().MarkIncomplete();
    if (!privacy_->Pay(steps)) throw SkipsRound(Spell("it has spent its $dp_epsilon"));
    epsilon_ = privacy_->epsilon();
    const std::unique_ptr<Feed> feed = privacy_->PaidFeed(steps);
    co_await TrainOn(privacy_->model(), *feed, instruction);
  }

  Task TrainOn(const Model& model, Feed& feed, const Instruction& instruction) {
    RemoteStore& servers = *driver_.store();
    Tally tally;
    FedAvg strategy(servers, RateFactor(instruction.round), federation_.prox_mu,
                    [&](std::vector<Push> update) {
                      return Deliver(servers, std::move(update), tally.score, instruction);
                    });
    // In its round a client is a team of one, so an empty local store serves for its barriers.
    LocalStore alone;
    const TrainerOptions once{.split = DataSplit::kOwn};
    co_await Train(once, model, feed, alone, strategy, tally);
    result_.bytes_up = servers.traffic().up[0];
    result_.bytes_down = servers.traffic().down[0];
    GiveRecord(instruction);
    delegate_.RoundDone(instruction.round, tally.score);
  }

  Task Deliver(Store& servers, std::vector<Push> update, Score score,
               const Instruction& instruction) {
    const auto examples = static_cast<double>(score.examples);
    result_.examples = score.examples;
    const std::array scores = {static_cast<float>(score.loss / examples),
                               static_cast<float>(static_cast<double>(score.correct) / examples)};
    Transfer transfer;
    if (federation_.secure_threshold == 0) {
      result_.scores.assign(scores.begin(), scores.end());
      Exchange staging{.pushes = std::move(update), .staging = Staging::kPlain};
      co_await servers.Run(staging, transfer);
      co_return;
    }
    MaskedUpdate masked(MaskedUpdate::ValuesOf(update));
    uint32_t* next = masked.words().data();
    size_t clamped = 0;
    for (const Push& push : update) {
      CheckFinite(*push.table, push.values);
      clamped += Quantize(push.values, instruction.share, next);
      next += push.values.size();
    }
    Quantize(scores, instruction.share, next);
    next[scores.size()] = scores[0] > kLargestQuantized ? 1 : 0;
    LOG_IF(WARNING, clamped > 0) << Spell(
        "round {}: {} weights moved further than secure aggregation can carry; lower $base_lr",
        instruction.round, clamped);
    WithMasker([&](Masker& masker) { masker.Mask(instruction.payload, masked.words()); });
    result_.masked_scores.assign(masked.scores().begin(), masked.scores().end());
    Exchange staging = masked.Stage(std::move(update));
    co_await servers.Run(staging, transfer);
  }

  const ParticipantOptions& options_;
  const FederationOptions& federation_;
  const TrainingRows& rows_;
  Driver& driver_;
  SchedulerClient& scheduler_;
  ParticipantDelegate& delegate_;
  OwnRecords records_;
  double epsilon_ = 0;
  std::optional<Instruction> instruction_;
  Result result_;
  bool reached_servers_ = false;
  std::unique_ptr<Masker> masker_;
  std::unique_ptr<PrivateRun> privacy_;
};

}  // namespace

Task LeaveScheduler(Driver& driver, SchedulerClient& scheduler_client, std::string failure) {
  driver.Close(failure.empty() ? std::nullopt : std::optional(failure));
  bool said = false;
  try {
    co_await driver.Until([&] {
      if (!std::exchange(said, true)) scheduler_client.Leave(failure);
      return scheduler_client.has_left();
    });
  } catch (const Error&) {
    // The scheduler will notice the silence instead.
  }
}

Task Participate(ParticipantOptions options, Registration registration, const TrainingRows& rows,
                 Driver& driver, SchedulerClient& scheduler_client, ParticipantDelegate& delegate) {
  std::optional<Participant> participant;
  std::exception_ptr error;
  std::string failure;
  try {
    co_await participant.emplace(options, rows, driver, scheduler_client, delegate)
        .Run(std::move(registration));
  } catch (const Interrupted&) {
    error = std::current_exception();  // no failure of the job's: this trainer may come back
  } catch (const std::exception& cause) {
    error = std::current_exception();
    failure = cause.what();
  }
  co_await LeaveScheduler(driver, scheduler_client, failure);
  if (error) std::rethrow_exception(error);
}

}  // namespace rowhouse
