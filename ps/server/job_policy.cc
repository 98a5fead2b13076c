#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "ps/base/fail.h"
#include "ps/server/round_policy.h"
#include "ps/server/shard.h"
#include "ps/wire/job_errors.h"
#include "ps/wire/snapshot_codec.h"

namespace rowhouse {
namespace {

constexpr std::string_view kRollingBack = "the job is rolling back to a snapshot";

// The job's members are its trainers or, in a federated job, the scheduler alone as trainer 0.
class JobPolicy final : public MembershipPolicy {
 public:
  JobPolicy(Shard& shard, const ShardOptions& options)
      : shard_(shard),
        executor_(shard.executor()),
        options_(options),
        federated_(options.federated),
        members_(federated_ ? 1 : options.trainers, Stage::kAwaited) {}

  uint64_t generation() const override { return generation_; }
  bool under_way() const override { return executor_.had_rendezvous(); }
  uint32_t trainers() const override { return federated_ ? 0 : options_.trainers; }

  void Admit(uint64_t client, const wire::Hello& hello) override {
    if (hello.trainers() == 0)
      Fail<InputError>("this server belongs to a training job; start one with `rowhouse serve`");
    if (hello.round_token() != 0) {
      if (!IsParticipant(client)) Fail<InputError>("a participant cannot have the id {}", client);
      return shard_.CheckPlacement(hello);
    }
    const Settings settings = Decode(*hello.job());
    if (!options_.earlier_job.empty() && FirstDifference(settings, options_.earlier_job) &&
        told_.insert(client).second)
      throw EarlierJobError::Of(options_.earlier_job);
    try {
      shard_.CheckPlacement(hello);
      CheckAgreement(client, hello, settings);
      if (shard_.keeps_snapshots()) executor_.snapshots()->Adopt(settings);
    } catch (const InputError& error) {
      // Before the job has begun there is no telling who is wrong, so nobody is left waiting.
      if (!begun()) shard_.Abort(ToRefusal(error));
      throw;
    }
    JoinGeneration(client, hello);
    federated_ = hello.is_scheduler();
    if (federated_) members_.resize(1);
    settings_ = settings;
    members_[client] = Stage::kJoined;
  }

  void Authorize(const KnownClient& client, const wire::Request& request) const override {
    if (client.round_token != 0) AuthorizeParticipant(client, request, executor_.round_token());
    if (request.body_as_Alter() != nullptr)
      Fail<InputError>("the tables of a job cannot be altered");
    const wire::SnapshotCommand* command = request.body_as_SnapshotCommand();
    if (command == nullptr) return;
    if (!shard_.keeps_snapshots() || (client.id != 0 && !Decode(*command).only_lists()))
      Fail<InputError>("only trainer 0 of a job with $snapshot_dir may command its snapshots");
  }

  void ExplainLostSession() const override {
    if (shard_.keeps_snapshots()) Fail<RolledBackError>("{}", kRollingBack);
  }

  void Left(const RequestId& id, bool had_session, const wire::Goodbye& goodbye) override {
    if (IsParticipant(id.client)) return;
    const bool never_joined = shard_.NeverJoined(id);
    if (!had_session && !(never_joined && Awaits(id.client))) {
      // A trainer that was replaced is still alive, so the other was not its restart.
      const bool replaced = !never_joined && shard_.IssuedHere(id.incarnation) &&
                            shard_.clients().contains(id.client);
      if (replaced && !begun()) shard_.Abort({wire::Fault::Input, SharedIdText(id.client)});
      return;
    }
    members_[id.client] = Stage::kGone;
    // A trainer finishes only after the last barrier, so then the work of all is done.
    done_ |= goodbye.failure() == nullptr;
    if (done_) return;
    const std::string_view failure = goodbye.failure()->string_view().substr(0, kLongestPayload);
    shard_.Abort({wire::Fault::Other, fmt::format("{} failed: {}", NameOf({id.client}), failure)});
  }

  void TimedOut(const std::vector<uint64_t>& clients) override {
    std::vector<uint64_t> dead = clients;
    std::erase_if(dead, IsParticipant);
    for (const uint64_t id : dead) members_[id] = Stage::kGone;
    if (dead.empty() || done_) return;
    shard_.Abort(
        {wire::Fault::Timeout, Spell("{} has been silent for {} s ($timeout_secs); see its log",
                                     NameOf(dead), ToSeconds(options_.timeout))});
  }

  void Poll() override {
    if (shard_.age() - generation_start_ < options_.startup_timeout || Awaited().empty()) return;
    shard_.Abort({wire::Fault::Timeout,
                  Spell("{} did not join within {} s ($startup_timeout_secs); start it", Awaited(),
                        ToSeconds(options_.startup_timeout))});
  }

  bool AskToStop() override {
    if (!shard_.keeps_snapshots() || !under_way()) return false;
    executor_.AnnounceStop();
    return true;
  }

  void Stop() override { shard_.Abort({wire::Fault::Other, "the server was stopped"}); }

  bool finished() const override {
    if (!shard_.failure()) return done_ && std::ranges::count(members_, Stage::kJoined) == 0;
    // Trainers that were started with the others, and are still loading, should hear the cause too.
    constexpr Duration kStay = std::chrono::seconds(3);
    return Awaited().empty() || shard_.age() - shard_.failed_at() >= kStay;
  }

  std::string Awaited() const override {
    std::vector<uint64_t> awaited;
    for (uint32_t trainer = 0; trainer < members_.size(); ++trainer) {
      if (Awaits(trainer)) awaited.push_back(trainer);
    }
    return awaited.empty() ? "" : NameOf(awaited);
  }

 private:
  enum class Stage : uint8_t { kAwaited, kJoined, kGone };

  bool begun() const { return generation_ > 0 || under_way(); }
  bool Awaits(uint64_t trainer) const {
    return trainer < members_.size() && members_[trainer] == Stage::kAwaited;
  }

  std::string NameOf(const std::vector<uint64_t>& trainers) const {
    return federated_ ? "the scheduler" : fmt::format("trainer {}", fmt::join(trainers, ", "));
  }

  // The first trainer to come says what the job is.
  void CheckAgreement(uint64_t trainer, const wire::Hello& hello, const Settings& settings) const {
    const bool is_scheduler = hello.is_scheduler();
    const std::string who = is_scheduler ? "the scheduler" : fmt::format("trainer {}", trainer);
    if (hello.trainers() != options_.trainers || trainer >= (is_scheduler ? 1 : hello.trainers())) {
      Fail<InputError>("$trainers is {} for {}, but {} for the server; give all the same",
                       hello.trainers(), who, options_.trainers);
    }
    if (is_scheduler != federated_ && (federated_ || settings_)) {
      Fail<InputError>("{} disagrees with the server's job on $strategy=fedavg; give all the same",
                       who);
    }
    for (const auto& [name, value] : options_.job) {
      const std::string* given = FindSetting(settings, name);
      if (given == nullptr || *given == value) continue;
      Fail<InputError>("${} is {} for {}, but {} for the server; give all the same", name, *given,
                       who, value);
    }
    if (const auto field = settings_ ? FirstDifference(settings, *settings_) : std::nullopt) {
      Fail<InputError>(
          "{} disagrees with the first trainer to join: {}; give all trainers the same flags and "
          "data",
          who, *field);
    }
  }

  // Every rollback starts a new generation, for which all trainers join again.
  void JoinGeneration(uint64_t trainer, const wire::Hello& hello) {
    if (done_) {
      shard_.EndSession(trainer);
      members_[trainer] = Stage::kGone;
      Fail<JobDoneError>("the job has finished");
    }
    if (hello.generation() > generation_ && shard_.keeps_snapshots())
      return RollBack(trainer, hello);
    if (hello.generation() == generation_ && under_way() == hello.rejoins()) return;
    if (shard_.keeps_snapshots()) Fail<RolledBackError>("{}", kRollingBack);
    if (hello.is_scheduler()) {
      Fail<InputError>(
          "the job is under way, and without $snapshot_dir on the servers its scheduler cannot be "
          "restarted");
    }
    Fail<InputError>(
        "the job is under way, and without $snapshot_dir a trainer cannot rejoin it: trainer {} "
        "was restarted, or {}",
        trainer, SharedIdText(trainer));
  }

  void RollBack(uint64_t trainer, const wire::Hello& hello) {
    for (const uint64_t other : shard_.ClientIds()) {
      if (other != trainer)
        shard_.EndSession(other, Refusal{wire::Fault::RolledBack, std::string(kRollingBack)});
    }
    executor_.DropGroups();
    generation_ = hello.generation();
    generation_start_ = shard_.age();
    std::ranges::fill(members_, Stage::kAwaited);
  }

  Shard& shard_;
  Executor& executor_;
  const ShardOptions& options_;
  bool federated_;
  std::vector<Stage> members_;
  // Those of the first trainer to join.
  std::optional<Settings> settings_;
  // The trainers that have been sent the settings of `earlier_job`.
  std::set<uint64_t> told_;
  uint64_t generation_ = 0;
  Duration generation_start_{};
  bool done_ = false;
};

}  // namespace

std::unique_ptr<MembershipPolicy> NewJobPolicy(Shard& shard, const ShardOptions& options) {
  return std::make_unique<JobPolicy>(shard, options);
}

}  // namespace rowhouse
