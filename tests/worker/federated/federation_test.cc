// A scheduler, shards and trainers in one process, on a model simple enough to follow by hand.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <map>
#include <numeric>
#include <set>

#include "ps/base/bytes.h"
#include "ps/wire/codec.h"
#include "tests/support/errors.h"
#include "worker/driver/loopback.h"
#include "worker/federated/participant.h"
#include "worker/federated/sampling.h"
#include "worker/federated/scheduler.h"
#include "worker/federated/whole_model.h"

namespace rowhouse {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;

constexpr uint32_t kRows = 20'000;
constexpr float kRate = 0.25;

// An example draws the weight of its word, and the one shared weight, towards its tag.
class Means final : public Model {
 public:
  const std::vector<TableSpec>& Tables() const override { return tables_; }
  std::unique_ptr<Computation> NewComputation() const override {
    return std::make_unique<Drawing>();
  }

 private:
  struct Drawing final : Computation {
    void Prepare(std::span<const Example> batch) override {
      key = batch[0].words[0];
      goal = static_cast<float>(batch[0].tags[0]);
    }
    std::span<const Key> Keys(size_t /*table*/) const override { return {&key, 1}; }
    Score Run(std::span<const TableView> parameters, std::span<Gradient> gradients) override {
      gradients[0] = {{key}, {*parameters[0].rows[0] - goal}};
      gradients[1] = {{}, {parameters[1].dense[0] - goal}};
      return {.examples = 1, .loss = goal};
    }

    Key key = 0;
    float goal = 0;
  };

  std::vector<TableSpec> tables_ = {{.name = "words", .rows = kRows, .optimizer = {.rate = kRate}},
                                    {"shared", TableKind::kDense, 1, 1, {}, {.rate = kRate}}};
};

// Trainer i has rows[i] examples of the word i, with the tag i % 7 + 1.
class Federation final : public RoundObserver, public ParticipantDelegate {
 public:
  Federation(const std::vector<uint32_t>& rows, const FederationOptions& options,
             uint32_t servers = 2)
      : options_(options),
        network_(Shards(servers, rows.size())),
        driver_(network_),
        registry_({.trainers = static_cast<uint32_t>(rows.size())}, RoleAssigner({}, "", 0),
                  driver_.port()) {
    options_.trainers = rows.size();
    driver_.Attach(registry_);
    network_.tap = [this](auto from, auto to, const Message& message) {
      return Tap(from, to, message);
    };
    for (uint32_t id = 0; id < rows.size(); ++id) {
      RowCache& cache = data_.emplace_back(RowCacheLimits{.memory_bytes = 4096});
      for (uint32_t row = 0; row < rows[id]; ++row)
        cache.Add({std::array{id % 7 + 1}, std::array{id}});
      Start(id);
    }
  }

  void Start(uint32_t id) {
    Client& client =
        clients_.emplace_back(network_, driver_.port().address(), id, clients_.size() + 1);
    Registration registration;
    registration.rows = data_[id].rows();
    client.driver.Run(Participate({options_, {}, id, {}, Session()}, registration,
                                  rows_.emplace_back(data_[id]), client.driver,
                                  client.scheduler_client, *this));
  }

  Federation& Run(bool plans_rounds = false) {
    driver_.Run(
        RunFederatedJob({options_, 1, Session(), {}, plans_rounds}, driver_, registry_, *this));
    network_.RunUntil([this] { return driver_.done(); });
    driver_.ThrowIfFailed();
    return *this;
  }

  // These trainers fall silent when they are sent that order in that round.
  void Drop(const std::set<uint32_t>& trainers, InstructionKind kind, uint32_t round = 1) {
    on_instruction = [=, this](uint32_t trainer, Loopback::Address address,
                               const Instruction& instruction) {
      if (trainers.contains(trainer) && instruction.kind == kind && instruction.round == round)
        dead.insert(address);
    };
  }

  std::function<void(uint32_t trainer, Loopback::Address, const Instruction&)> on_instruction;
  std::function<void(const wire::Request&)> on_request;
  std::function<void(uint64_t round)> on_round;
  std::function<int()> copies = [] { return 1; };
  std::set<Loopback::Address> dead;

  // After each round: the shared weight, and those of the first words.
  std::vector<std::vector<float>> weights;
  std::vector<EpochRecord> history;
  std::string calls;
  std::multiset<std::pair<uint32_t, InstructionKind>> orders;

 private:
  struct Client {
    Client(Loopback& network, Loopback::Address scheduler, uint32_t trainer, uint64_t incarnation)
        : id(trainer),
          driver(network, {scheduler}),
          scheduler_client({"scheduler", trainer, incarnation}, driver.port()) {
      driver.Attach(scheduler_client);
    }

    uint32_t id;
    LoopbackDriver driver;
    SchedulerClient scheduler_client;
  };

  static std::vector<ShardOptions> Shards(uint32_t servers, uint32_t trainers) {
    std::vector<ShardOptions> shards(servers, {.trainers = trainers});
    for (uint32_t i = 0; i < servers; ++i) shards[i].shard = {i, servers};
    return shards;
  }

  SessionOptions Session() const {
    return {.servers = network_.endpoints(), .trainers = options_.trainers};
  }

  int Tap(Loopback::Address from, Loopback::Address to, const Message& message) {
    if (to < network_.endpoints().size() && on_request) on_request(DecodeRequest(message));
    for (Client& client : clients_) {
      if (client.driver.port().address() != to) continue;
      const auto reply = DecodeSchedulersReply(message);
      if (!reply || !reply->instruction) continue;
      orders.emplace(reply->instruction->round, reply->instruction->kind);
      if (on_instruction) on_instruction(client.id, to, *reply->instruction);
    }
    return dead.contains(from) || dead.contains(to) ? 0 : copies();
  }

  const Model& ModelFor(const DataShape& /*shape*/) override {
    if (options_.secure_threshold != 0) return whole_;
    return model_;
  }
  const Model& ModelFor(const DataShape& shape, uint64_t /*rows_skipped*/) override {
    return ModelFor(shape);
  }
  Task Save(uint32_t round, Store& /*store*/, std::span<const TableSpec> /*tables*/) override {
    calls += " save" + std::to_string(round);
    co_return;
  }
  void RunDone(std::span<const EpochRecord> rounds) override {
    history.assign(rounds.begin(), rounds.end());
  }

  Task RoundDone(EpochRecord& record, Store& store, std::span<const TableSpec> tables,
                 bool saved) override {
    calls += saved ? " test_saved" : " test";
    record.accuracy = static_cast<double>(record.index) / 10;
    std::vector<Key> keys(options_.trainers);
    std::iota(keys.begin(), keys.end(), 0);
    const bool sparse = tables[0].kind == TableKind::kSparse;
    Exchange pull;
    pull.pulls = {{tables.data(), sparse ? keys : std::span<const Key>()}, {&tables[1]}};
    Transfer transfer;
    co_await store.Run(pull, transfer);
    std::vector<float>& now = weights.emplace_back(1, transfer.views[1].dense[0]);
    for (const Key key : keys)
      now.push_back(sparse ? *transfer.views[0].rows[key] : transfer.views[0].dense[key]);
    if (on_round) on_round(record.index);
  }

  using ParticipantDelegate::RoundDone;
  using ParticipantDelegate::Save;

  FederationOptions options_;
  const Means model_;
  const WholeModel whole_{model_};
  std::deque<RowCache> data_;
  std::deque<LocalRows> rows_;
  Loopback network_;
  LoopbackDriver driver_;
  TrainerRegistry registry_;
  std::deque<Client> clients_;
};

// Where so many steps lead from `start`.
float Local(float start, float goal, uint32_t steps, float mu = 0) {
  float weight = start;
  for (; steps > 0; --steps) weight -= kRate * (weight - goal + mu * (weight - start));
  return weight;
}

const std::vector<uint32_t> kTen = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};

TEST(FedAvg, TakesTheMeanOfTheLocalModelsWeightedByRowsAndSkipsAnEmptyClient) {
  Federation job({1, 0, 3}, {.cohort = 3, .local_epochs = 2});
  const float first = Local(0, 1, 2);
  const float third = Local(0, 3, 6);
  EXPECT_THAT(job.Run().weights[0], Pointwise(FloatNear(1e-6), {(first + 3 * third) / 4, first / 4,
                                                                0.0F, 3 * third / 4}));
  EXPECT_EQ(job.history[0].trainers, 2);
  EXPECT_EQ(job.history[0].examples, 8);
  EXPECT_NEAR(job.history[0].loss, (1 + 3 * 3) / 4.0, 1e-6);
}

TEST(FedAvg, CanWeighEquallyCountStepsAndTether) {
  Federation job({1, 3},
                 {.rounds = 2, .cohort = 2, .weighted = false, .local_steps = 5, .prox_mu = 0.5});
  float shared = 0;
  float word = 0;
  for (const std::vector<float>& found : job.Run().weights) {
    shared = (Local(shared, 1, 5, 0.5) + Local(shared, 2, 5, 0.5)) / 2;
    word = (word + Local(word, 2, 5, 0.5)) / 2;
    EXPECT_NEAR(found[0], shared, 1e-6);
    EXPECT_NEAR(found[2], word, 1e-6);
  }
  EXPECT_EQ(job.weights.size(), 2);
}

TEST(FedAvg, GivesTheServersOptimiserTheMeanChangeAsAGradient) {
  Federation job({2}, {.rounds = 3, .server_optimizer = {OptimizerKind::kMomentum, 0.5}});
  float weight = 0;
  float velocity = 0;
  for (const std::vector<float>& found : job.Run().weights) {
    velocity = 0.9F * velocity + weight - Local(weight, 1, 2);
    weight -= 0.5F * velocity;
    EXPECT_NEAR(found[0], weight, 1e-6);
  }
  EXPECT_EQ(job.weights.size(), 3);
}

TEST(FedAvg, GivesTheSameBitsWhateverTheServersAndTheLuckOfMessages) {
  const FederationOptions options{.rounds = 4, .cohort = 4};
  const auto expected = Federation(kTen, options, 1).Run().weights;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    Federation job(kTen, options, 1 + seed % 3);
    job.copies = [&] { return std::array{0, 2, 1, 1, 1, 1}[random.Below(6)]; };
    EXPECT_EQ(job.Run().weights, expected) << "seed " << seed;
  }
}

TEST(FedAvg, SendsOnlyTouchedRowsUnlessItMustHideThem) {
  for (const uint32_t threshold : {0, 2}) {
    Federation job({3, 3}, {.cohort = 2, .secure_threshold = threshold});
    size_t pulled = 0;
    size_t pushed = 0;
    job.on_request = [&](const wire::Request& request) {
      const wire::Exchange* exchange = request.body_as_Exchange();
      if (exchange == nullptr || request.client() != ParticipantId(1)) return;
      for (const auto* rows : *exchange->pulls())
        pulled += rows->count() + Elements(rows->keys()).size();
      for (const auto* push : *exchange->pushes()) pushed += push->values()->floats()->size();
    };
    job.Run();
    EXPECT_EQ(pulled, threshold == 0 ? 2 : kRows + 1);
    EXPECT_EQ(pushed, pulled);
  }
}

TEST(Scheduler, SamplesEachTrainerAboutEquallyOften) {
  std::vector<int> counts(20);
  for (uint32_t round = 1; round <= 2000; ++round) ++counts[SamplingOrder(20, 1, round)[0]];
  EXPECT_THAT(counts, Each(testing::AllOf(testing::Gt(60), testing::Lt(140))));
}

TEST(Scheduler, TellsEachTrainerItsRoundsOnlyIfAskedToPlan) {
  for (const bool plans : {true, false}) {
    Federation job(kTen, {.rounds = 20, .cohort = 3});
    std::map<uint32_t, std::set<uint32_t>> sampled;
    std::map<uint32_t, size_t> planned;
    job.on_instruction = [&](uint32_t trainer, Loopback::Address /*address*/,
                             const Instruction& instruction) {
      if (instruction.kind != InstructionKind::Train) return;
      sampled[trainer].insert(instruction.round);
      planned[trainer] = instruction.planned_rounds;
    };
    job.Run(plans);
    ASSERT_FALSE(sampled.empty());
    for (const auto& [trainer, rounds] : sampled)
      EXPECT_EQ(planned[trainer], plans ? rounds.size() : 0);
  }
}

TEST(Scheduler, SavesARoundOnceAndBeforeItsTestUnlessTheTestDecides) {
  EXPECT_EQ(Federation({1}, {.rounds = 3, .save_every = 2}).Run().calls,
            " test save2 test_saved save3 test_saved");
  EXPECT_EQ(Federation({1}, {.rounds = 9, .target_accuracy = 0.25, .save_every = 2}).Run().calls,
            " test save2 test_saved test save3");
}

std::vector<uint64_t> TrainersByRound(const Federation& job) {
  std::vector<uint64_t> trainers(job.history.size());
  std::ranges::transform(job.history, trainers.begin(), &EpochRecord::trainers);
  return trainers;
}

TEST(Scheduler, GoesOnWithoutADeadTrainerAndTakesItBack) {
  Federation job({1, 1, 1}, {.rounds = 4, .cohort = 3});
  job.Drop({1}, InstructionKind::Train, 2);
  job.on_round = [&](uint64_t round) {
    if (round == 2) job.Start(1);
  };
  // Its restart registers while round 3 is under way.
  EXPECT_THAT(TrainersByRound(job.Run()), ElementsAre(3, 2, 2, 3));
  EXPECT_EQ(job.weights[1][2], job.weights[0][2]);
}

TEST(Scheduler, AbandonsARoundAtItsDeadlineIfTooFewHaveAnswered) {
  Federation job({1, 1},
                 {.rounds = 3, .cohort = 2, .min_cohort = 2, .patience = std::chrono::seconds(5)});
  job.Drop({0}, InstructionKind::Train, 2);
  job.on_round = [&](uint64_t /*round*/) { job.dead.clear(); };
  EXPECT_THAT(TrainersByRound(job.Run()), ElementsAre(2, 0, 2));
  EXPECT_EQ(job.weights[1], job.weights[0]);
}

TEST(Scheduler, FailsNamingWhoIsMissingWhenTooFewAreLeft) {
  Federation job({1, 1}, {.rounds = 3, .cohort = 2, .min_cohort = 2});
  job.Drop({1}, InstructionKind::Train);
  EXPECT_THAT(ErrorOf<TimeoutError>([&] { job.Run(); }), HasSubstr("trainer 1 did not come back"));
}

TEST(SecureAggregation, EqualsThePlainMeanWhenThreeOfTenDropOutAtAnyPhase) {
  using enum scheduling::Kind;
  for (const InstructionKind phase : {None, Advertise, Share, Train, Reveal}) {
    Federation plain(kTen, {.cohort = 10});
    // Those that go at the last phase have delivered their updates.
    if (phase != None && phase != Reveal) plain.Drop({0, 4, 9}, Train);
    Federation secure(kTen, {.cohort = 10, .min_cohort = 6, .secure_threshold = 6});
    secure.Drop({0, 4, 9}, phase);
    EXPECT_THAT(secure.Run().weights[0], Pointwise(FloatNear(2e-6), plain.Run().weights[0]))
        << EnumNameKind(phase);
    EXPECT_EQ(secure.history[0].trainers, plain.history[0].trainers);
    EXPECT_NEAR(secure.history[0].loss, plain.history[0].loss, 1e-5);
  }
}

TEST(SecureAggregation, AbandonsTheRoundBelowTheThresholdAndAsksForNoSecret) {
  using enum scheduling::Kind;
  for (const InstructionKind phase : {Advertise, Share, Train, Reveal}) {
    Federation job(kTen, {.rounds = 2, .cohort = 10, .min_cohort = 6, .secure_threshold = 6});
    job.Drop({0, 1, 2, 3, 4}, phase, 2);
    EXPECT_THAT(TrainersByRound(job.Run()), ElementsAre(10, 0));
    EXPECT_EQ(job.weights[1], job.weights[0]);
    EXPECT_EQ(job.orders.contains({2, Reveal}), phase == Reveal);
  }
}

TEST(SecureAggregation, SumsAHundredWeightedClientsWithoutOverflow) {
  std::vector<uint32_t> rows(100);
  std::iota(rows.begin(), rows.end(), 1);
  Federation secure(rows, {.cohort = 100, .secure_threshold = 51});
  EXPECT_THAT(secure.Run().weights[0],
              Pointwise(FloatNear(1e-5), Federation(rows, {.cohort = 100}).Run().weights[0]));
}

TEST(SecureAggregation, ShowsAServerUniformBytesThatDifferFromRunToRun) {
  const auto received = [] {
    Federation job({3, 3, 3}, {.cohort = 3, .secure_threshold = 2}, 1);
    std::string bytes;
    job.on_request = [&](const wire::Request& request) {
      if (request.body_as_Exchange() == nullptr || request.client() != ParticipantId(1)) return;
      for (const auto* push : *request.body_as_Exchange()->pushes())
        bytes += AsBytes(Elements(push->values()->floats()));
    };
    job.Run();
    return bytes;
  };
  const std::string bytes = received();
  std::vector<double> counts(256);
  for (const unsigned char byte : bytes) ++counts[byte];
  const double expected = (kRows + 1) * 4 / 256.0;
  double chi_square = 0;
  for (const double count : counts)
    chi_square += (count - expected) * (count - expected) / expected;
  // With 255 degrees of freedom, chance exceeds this once in a billion runs.
  EXPECT_LT(chi_square, 415);
  EXPECT_NE(received(), bytes);
}

}  // namespace
}  // namespace rowhouse
