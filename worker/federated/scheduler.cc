#include "worker/federated/scheduler.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <glog/logging.h>

#include <algorithm>

#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "worker/checkpoints.h"
#include "worker/federated/record_check.h"
#include "worker/federated/sampling.h"
#include "worker/first_weights.h"
#include "worker/gather.h"

namespace rowhouse {
namespace {

std::string Absent(const TrainerList& trainers) {
  constexpr size_t kMostNamed = 20;
  std::vector<uint32_t> absent;
  for (uint32_t id = 0; id < trainers.size() && absent.size() < kMostNamed; ++id) {
    if (!trainers[id].present) absent.push_back(id);
  }
  return fmt::format("trainer {}", fmt::join(absent, ", "));
}

class Scheduler {
 public:
  Scheduler(SchedulerOptions& options, Driver& driver, TrainerRegistry& registry,
            RoundObserver& observer)
      : options_(options),
        federation_(options.federation),
        driver_(driver),
        registry_(registry),
        observer_(observer) {}

  Task Run() {
    co_await driver_.Until([&] { return IsReadyToStart(); });
    uint64_t rows_skipped = 0;
    for (const TrainerRegistry::Trainer& trainer : trainers_) rows_skipped += trainer.rows_skipped;
    tables_ = observer_.ModelFor(shape_, rows_skipped).Tables();
    for (TableSpec& table : tables_) {
      table.optimizer =
          table.holds_statistics ? Optimizer{.rate = 1} : federation_.server_optimizer;
    }
    for (const Setting& size : shape_.ToSettings()) options_.recovery.job.push_back(size);
    options_.session.job = options_.recovery.job;
    options_.recovery.provenance = [this] { return provenance_.ToJson(); };
    options_.recovery.check_provenance = std::bind_front(&Scheduler::CheckProvenance, this);
    planned_rounds_.resize(federation_.trainers);
    if (options_.plans_rounds)
      planned_rounds_ = TimesSampled(federation_, options_.seed, trainers_, federation_.rounds);
    co_await InSessions(driver_, options_.session,
                        [&](RemoteStore& store) { return RunRounds(store); });
  }

 private:
  bool IsReadyToStart() {
    if (options_.session.servers.empty() && !registry_.servers().empty()) {
      options_.session.servers = ParseEndpoints(registry_.servers());
    }
    if (!registry_.failure().empty() && !registry_.resumed()) Fail("{}", registry_.failure());
    const TrainerList& trainers = registry_.trainers();
    // Servers that have lost their scheduler wait for one timeout only.
    const Duration limit =
        registry_.resumed() ? options_.session.timeout : options_.session.startup_timeout;
    const auto able = static_cast<uint64_t>(std::ranges::count_if(trainers, CanTrain));
    if (!std::ranges::all_of(trainers, &TrainerRegistry::Trainer::present)) {
      if (registry_.age() >= kNoticeableWait && !std::exchange(logged_wait_, true)) {
        LOG(INFO) << "waiting for " << Absent(trainers);
      }
      if (registry_.age() < (able >= federation_.min_cohort ? limit / 2 : limit)) return false;
      if (able < federation_.min_cohort) {
        Fail<TimeoutError>("{} did not join within {} s ($startup_timeout_secs); start it",
                           Absent(trainers), ToSeconds(limit));
      }
      LOG(WARNING) << "starting without " << Absent(trainers) << ", which may join later";
    } else if (able < federation_.min_cohort) {
      Fail<InputError>(
          "{} of the trainers have rows, and a round needs {}; check their data, $min_cohort and "
          "$secure_threshold",
          able, federation_.min_cohort);
    }
    if (options_.session.servers.empty())
      Fail<InputError>("the scheduler knows no server; give it $endpoints");
    shape_ = registry_.FixShape().value_or(DataShape());
    trainers_ = trainers;
    return true;
  }

  Task AnnounceJob(bool resumable) {
    co_await driver_.Until([&] {
      registry_.SetJob(job_, resumable, provenance_);
      return true;
    });
  }

  // Takes the trainers' latest records, and raises `epsilon` to the most that any has spent.
  Task CollectRecords(double& epsilon) {
    co_await driver_.Until([&] {
      provenance_ = registry_.provenance();
      for (const auto& trainer : registry_.trainers()) epsilon = std::max(epsilon, trainer.epsilon);
      if (provenance_.epsilon_unknown) epsilon = NAN;
      return true;
    });
  }

  Task CheckProvenance(const std::string saved, uint64_t rounds) {
    provenance_.ResumeFrom(saved);
    const bool lacked_noise = std::ranges::any_of(history_, [](const EpochRecord& round) {
      return round.trainers > 0 && round.epsilon == 0;
    });
    co_await AnnounceJob(/*resumable=*/true);
    std::vector<uint64_t> paid;
    co_await CheckTrainerRecords(federation_, driver_, registry_, paid);
    EpochRecord none;
    co_await CollectRecords((history_.empty() ? none : history_.back()).epsilon);
    if (!saved.empty()) co_return;
    LOG(WARNING) << "a snapshot of format 1 has no checksums of the trainers' data to compare";
    // Nor does it say what was spent, so the ledgers must hold every round that could have been.
    if (!options_.has_dp) co_return;
    if (!lacked_noise &&
        std::ranges::equal(paid, TimesSampled(federation_, options_.seed, trainers_, rounds),
                           std::greater_equal()))
      co_return;
    provenance_.epsilon_unknown = true;
    for (EpochRecord& round : history_) round.epsilon = NAN;
    co_await AnnounceJob(/*resumable=*/true);
  }

  Task RunRounds(RemoteStore& store) {
    options_.recovery.has_trained = !history_.empty();
    history_.clear();
    const TrainerOptions alone{.strategy = {.name = "fedavg"}, .recovery = options_.recovery};
    std::optional<Checkpoints> checkpoints;
    // To snapshots, a round is a pass of one step.
    Progress at{.steps = 1, .table_steps = 1};
    co_await ArriveAndWait(store, alone.team.ControlGroup());
    const bool durable = store.state().durable;
    job_ = durable ? HashOf(options_.recovery.job) : options_.recovery.unique_number();
    provenance_ = {.vocabulary = shape_.input ? 0 : shape_.names,
                   .test_rows = options_.test_rows,
                   .columns = options_.columns};
    if (durable) {
      co_await checkpoints.emplace(alone, store, nullptr, &history_).Resume(at);
    } else if (options_.recovery.snapshots.enabled()) {
      Fail<InputError>("the servers keep no snapshots; give them $snapshot_dir too");
    }
    if (history_.empty()) {
      co_await AnnounceJob(durable);
      std::vector<uint64_t> paid;
      if (durable) co_await CheckTrainerRecords(federation_, driver_, registry_, paid);
    }
    instruction_.shape = ToMessage(shape_);
    co_await store.Declare(tables_);
    if (history_.empty()) co_await AssignFirstWeights(store, tables_, observer_.FirstWeights());
    RoundCommit none;
    co_await CommitRound(store, none);

    if (Finished() && Learnt()) {
      instruction_.round = history_.back().index;
      co_await observer_.Save(instruction_.round, store, tables_);
      co_await SaveOnTrainers();
    }
    while (!Finished()) {
      bool due = false;
      if (checkpoints) co_await checkpoints->Consider(at, due);
      if (due) co_await checkpoints->Save(at);
      co_await RunRound(at.pass + 1, store, checkpoints ? &*checkpoints : nullptr);
      at.pass = history_.empty() ? 0 : history_.back().index;
    }
    if (!Learnt()) Fail("every round was abandoned, so nothing was learnt; see the trainers' logs");
    if (checkpoints) co_await checkpoints->SaveLast(at);
    observer_.RunDone(history_);
  }

  bool Finished() const {
    if (history_.empty()) return false;
    const EpochRecord& last = history_.back();
    return last.index == federation_.rounds ||
           (federation_.target_accuracy && last.accuracy >= *federation_.target_accuracy);
  }

  bool Learnt() const {
    return std::ranges::any_of(history_,
                               [](const EpochRecord& round) { return round.trainers > 0; });
  }

  // Ends the round for all its participants, however late they are.
  Task CommitRound(RemoteStore& store, RoundCommit& commit) {
    commit.round_token = instruction_.round_token = options_.recovery.unique_number() | 1;
    return store.CommitRound(commit);
  }

  static bool Stopping(const Checkpoints* checkpoints) {
    return checkpoints != nullptr && checkpoints->stop_requested();
  }

  // A cluster manager stops a job by signalling all its processes, in any order, and the trainers
  // leave at once. A round that lacked them for that reason must not get into the last snapshot.
  Task CheckForStop(const Checkpoints* checkpoints, bool& cut_short) {
    constexpr Duration kSpreadOfSignals = std::chrono::seconds(3);
    if (checkpoints == nullptr) co_return;
    std::optional<Duration> departure;
    co_await driver_.Until([&] {
      if (!departure) departure = registry_.TakeDeparture();
      cut_short = departure && Stopping(checkpoints);
      return !departure || cut_short || registry_.age() - *departure >= kSpreadOfSignals;
    });
  }

  // Brings `trainers_` up to date, once enough are there for a round, unless the job is stopped.
  Task AwaitQuorum(const Checkpoints* checkpoints) {
    std::optional<Duration> start;
    co_await driver_.Until([&] {
      if (Stopping(checkpoints)) return true;
      if (!start) start = registry_.age();
      const auto able =
          static_cast<uint64_t>(std::ranges::count_if(registry_.trainers(), CanTrain));
      if (able >= federation_.min_cohort) {
        trainers_ = registry_.trainers();
        return true;
      }
      const auto may_train = [](const TrainerRegistry::Trainer& trainer) {
        return CanTrain(trainer) || !(trainer.present || trainer.failed);
      };
      const auto hoped_for =
          static_cast<uint64_t>(std::ranges::count_if(registry_.trainers(), may_train));
      if (hoped_for < federation_.min_cohort)
        Fail("too few trainers are left; {}", registry_.failure());
      if (registry_.age() - *start < options_.session.timeout) return false;
      Fail<TimeoutError>(
          "a round needs {} trainers, and {} are left; {} did not come back within {} s",
          federation_.min_cohort, able, Absent(registry_.trainers()),
          ToSeconds(options_.session.timeout));
    });
  }

  // Adds it to the history, or leaves no trace of it if the job is stopped. `checkpoints` may be
  // null.
  Task RunRound(uint32_t round, RemoteStore& store, const Checkpoints* checkpoints) {
    co_await AwaitQuorum(checkpoints);
    if (Stopping(checkpoints)) co_return;
    const Time start = options_.recovery.clock->Now();
    std::vector<CohortMember> cohort;
    for (const uint32_t id : SampleCohort(federation_, options_.seed, trainers_, round)) {
      cohort.push_back({id, federation_.weighted ? static_cast<float>(trainers_[id].rows) : 1,
                        planned_rounds_[id]});
    }
    instruction_.round = round;
    const EpochRecord before = history_.empty() ? EpochRecord() : history_.back();
    EpochRecord record{.index = round, .epsilon = before.epsilon, .traffic = before.traffic};
    RoundCommit commit;
    RoundRunner runner(federation_, driver_, registry_, instruction_, cohort);
    co_await runner.Run(store, tables_, commit, record);
    bool cut_short = false;
    co_await CheckForStop(checkpoints, cut_short);
    if (cut_short) commit = {};
    co_await CommitRound(store, commit);
    if (cut_short) co_return;
    co_await CollectRecords(record.epsilon);
    record.seconds = ToSeconds(options_.recovery.clock->Now() - start);
    co_await TestAndSave(record, store);
  }

  // A model that is due anyway is saved first, so that the test can read it.
  Task TestAndSave(EpochRecord& record, RemoteStore& store) {
    const uint32_t round = instruction_.round;
    const bool learnt = record.trainers > 0 || Learnt();
    const bool due = learnt && (federation_.SavesAfter(round) || round == federation_.rounds);
    if (due) co_await observer_.Save(round, store, tables_);
    co_await observer_.RoundDone(record, store, tables_, due);
    history_.push_back(record);
    const bool ends_early = learnt && !due && Finished();
    if (ends_early) co_await observer_.Save(round, store, tables_);
    if (due || ends_early) co_await SaveOnTrainers();
  }

  Task SaveOnTrainers() {
    std::vector<CohortMember> savers;
    for (uint32_t id = 0; id < trainers_.size(); ++id) {
      if (trainers_[id].present && trainers_[id].saves) savers.push_back({id});
    }
    RoundRunner runner(federation_, driver_, registry_, instruction_, savers);
    co_await runner.Tell(InstructionKind::Save);
  }

  SchedulerOptions& options_;
  const FederationOptions& federation_;
  Driver& driver_;
  TrainerRegistry& registry_;
  RoundObserver& observer_;
  bool logged_wait_ = false;
  // As they were when the round began.
  TrainerList trainers_;
  std::vector<uint32_t> planned_rounds_;
  DataShape shape_;
  std::vector<TableSpec> tables_;
  // What the trainers' ledgers know the job by.
  uint64_t job_ = 0;
  // As of the latest round.
  Provenance provenance_;
  // What the next instructions have in common.
  Instruction instruction_;
  std::vector<EpochRecord> history_;
};

}  // namespace

Task Dismiss(Driver& driver, TrainerRegistry& registry, SessionOptions session,
             std::optional<std::string> failure) {
  constexpr Duration kStay = std::chrono::seconds(3);
  std::optional<Duration> start;
  try {
    co_await driver.Until([&] {
      if (!start) {
        start = registry.age();
        registry.Finish(failure.value_or(""));
      }
      return registry.all_gone() || registry.age() - *start >= kStay;
    });
  } catch (const Interrupted&) {
    // The trainers have been told, and there was only the wait to cut short.
  }
  LeaveJob(driver, session, failure);
}

Task RunFederatedJob(SchedulerOptions options, Driver& driver, TrainerRegistry& registry,
                     RoundObserver& observer) {
  options.session.client = 0;
  options.session.is_scheduler = true;
  Scheduler scheduler(options, driver, registry, observer);
  std::exception_ptr error;
  std::optional<std::string> failure;
  try {
    co_await scheduler.Run();
  } catch (const std::exception& cause) {
    error = std::current_exception();
    failure = cause.what();
  }
  co_await Dismiss(driver, registry, options.session, failure);
  if (error) std::rethrow_exception(error);
}

}  // namespace rowhouse
