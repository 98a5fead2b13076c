// The strategies that save traffic, each against a direct transcription of its equations.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <deque>
#include <numeric>
#include <valarray>

#include "worker/driver/loopback.h"
#include "worker/strategy/top_k.h"
#include "worker/strategy/whole_tables.h"
#include "worker/trainer.h"

namespace rowhouse {
namespace {

using Vector = std::valarray<double>;

constexpr size_t kSize = 40;
constexpr uint32_t kTrainers = 6;
constexpr uint32_t kSteps = 12;  // in each of two passes
constexpr double kRate = 0.05;
constexpr double kMomentum = 0.9;
constexpr double kDecay = 0.01;

// That of a trainer at a step of the run.
double Slope(size_t i, double weight, uint32_t trainer, uint32_t step) {
  return std::sin(weight + static_cast<double>(i * i) + 1.7 * trainer + 0.3 * step);
}

Vector Slopes(const Vector& weights, uint32_t trainer, uint32_t step) {
  Vector slopes(kSize);
  for (size_t i = 0; i < kSize; ++i) slopes[i] = Slope(i, weights[i], trainer, step);
  return slopes;
}

// Its weights lie in two tables, and its examples say only whose they are and when.
class Waves final : public Model {
 public:
  Waves(const Optimizer& optimizer, bool has_statistics)
      : tables_{{"first", TableKind::kDense, 5, 6, {.mean = 1}, optimizer},
                {"second", TableKind::kDense, 1, 10, {.mean = 1}, optimizer}} {
    if (!has_statistics) return;
    tables_[1].holds_statistics = true;
    tables_[1].optimizer = {.rate = kRate};
  }

  const std::vector<TableSpec>& Tables() const override { return tables_; }
  std::unique_ptr<Computation> NewComputation() const override {
    return std::make_unique<Sloping>();
  }

 private:
  struct Sloping final : Computation {
    void Prepare(std::span<const Example> batch) override { example = batch[0]; }
    std::span<const Key> Keys(size_t /*table*/) const override { return {}; }
    Score Run(std::span<const TableView> parameters, std::span<Gradient> gradients) override {
      for (size_t t = 0, i = 0; t < 2; ++t) {
        gradients[t].values.clear();
        for (const float weight : parameters[t].dense) {
          gradients[t].values.push_back(
              static_cast<float>(Slope(i++, weight, example.tags[0], example.words[0])));
        }
      }
      return {.examples = 1};
    }

    Example example;
  };

  std::vector<TableSpec> tables_;
};

struct Worker final : Feed, Observer {
  Worker(Loopback& network, const TrainerOptions& options, const Model& model)
      : id(options.team.member), driver(network) {
    RemoteStore& store =
        driver.Open({.servers = network.endpoints(), .client = id, .trainers = kTrainers});
    strategy = MakeStrategy(options.strategy, store, options.team);
    driver.Run(Train(options, model, *this, store, *strategy, *this));
  }

  uint64_t batches() const override { return kSteps; }
  uint64_t fingerprint() const override { return 0; }
  void Read(uint32_t pass, uint64_t number, Batch& batch) override {
    batch.Clear();
    batch.Add({std::array{id}, std::array{static_cast<uint32_t>(number) + pass * kSteps}});
  }

  void PassStarted(uint32_t /*pass*/) override {}
  void BatchDone(uint32_t /*pass*/, uint64_t /*batch*/, const Score& /*score*/) override {}
  Task PassDone(uint32_t /*pass*/, Score /*score*/, Store& store,
                std::span<const TableSpec> tables) override {
    Exchange pull{.pulls = PullsOf(tables)};
    Transfer transfer;
    co_await store.Run(pull, transfer);
    saved.clear();
    for (const TableView& view : transfer.views)
      saved.insert(saved.end(), view.dense.begin(), view.dense.end());
  }

  uint32_t id;
  std::vector<double> saved;
  std::unique_ptr<Strategy> strategy;
  LoopbackDriver driver;
};

// On two servers, with messages lost and repeated.
Vector Trained(const StrategyChoice& choice, OptimizerKind optimizer = OptimizerKind::kMomentum,
               bool has_statistics = false) {
  Loopback network(
      {{.shard = {0, 2}, .trainers = kTrainers}, {.shard = {1, 2}, .trainers = kTrainers}});
  Random random(1);
  network.tap = [&](auto /*from*/, auto /*to*/, const Message& /*message*/) {
    return std::array{0, 2, 1, 1, 1, 1, 1, 1}[random.Below(8)];
  };
  const Waves model(
      {.kind = optimizer, .rate = kRate, .momentum = kMomentum, .weight_decay = kDecay},
      has_statistics);
  std::deque<Worker> workers;
  for (uint32_t id = 0; id < kTrainers; ++id) {
    workers.emplace_back(network, TrainerOptions{{kTrainers, id}, DataSplit::kOwn, 2, 1, 0, choice},
                         model);
  }
  network.RunUntil([&] { return workers[0].driver.done(); });
  workers[0].driver.ThrowIfFailed();
  return {workers[0].saved.data(), kSize};
}

double Distance(const Vector& a, const Vector& b) { return Vector(abs(a - b)).max(); }

Vector Mean(const std::vector<Vector>& all) {
  Vector sum(kSize);
  for (const Vector& one : all) sum += one;
  return sum / static_cast<double>(all.size());
}

// With k = 0, nothing is masked.
Vector HierarchyByHand(uint32_t clusters, uint32_t global_every, size_t k) {
  const uint32_t size = kTrainers / clusters;
  std::vector<Vector> w(clusters, Vector(1, kSize));
  std::vector<Vector> u(kTrainers, Vector(kSize));
  std::vector<Vector> e = u;
  for (uint32_t step = 0; step < 2 * kSteps; ++step) {
    for (uint32_t cluster = 0; cluster < clusters; ++cluster) {
      std::vector<Vector> messages;
      for (uint32_t id = cluster * size; id < (cluster + 1) * size; ++id) {
        u[id] = kMomentum * u[id] + Slopes(w[cluster], id, step) + kDecay * w[cluster];
        const Vector v = e[id] + u[id];
        Vector mask(1, kSize);
        if (k > 0) {
          for (size_t i = 0; i < kSize; ++i) {
            mask[i] = std::cmp_less(
                std::ranges::count_if(v, [&](double x) { return std::abs(x) > std::abs(v[i]); }),
                k);
          }
          e[id] = v * (1.0 - mask);
          u[id] *= 1.0 - mask;
        }
        messages.emplace_back(v * mask);
      }
      w[cluster] -= kRate * Mean(messages);
    }
    if ((step + 1) % global_every == 0) w.assign(clusters, Mean(w));
  }
  return w[0];
}

TEST(Hierarchical, FollowsItsEquations) {
  for (const uint32_t clusters : {1, 2, 3, 6}) {
    for (const size_t k : {0, 4}) {
      const StrategyChoice choice{.name = "hierarchical",
                                  .push_fraction = static_cast<double>(k) / kSize,
                                  .clusters = clusters,
                                  .global_every = 4};
      EXPECT_LT(Distance(Trained(choice), HierarchyByHand(clusters, 4, k)), 1e-5)
          << clusters << " " << k;
    }
  }
  EXPECT_LT(Distance(Trained({.push_fraction = 0.1}), HierarchyByHand(1, 1, 4)), 1e-5);
}

TEST(Strategies, ReduceToSyncSgd) {
  const Vector plain = Trained({}, OptimizerKind::kSgd);
  const Vector with_momentum = Trained({});
  EXPECT_GT(Distance(plain, with_momentum), 0.1);
  EXPECT_LT(Distance(Trained({.name = "hierarchical", .global_every = 5}), with_momentum), 1e-5);
  EXPECT_LT(Distance(Trained({.name = "hierarchical", .push_fraction = 1}), plain), 1e-5);
  EXPECT_LT(Distance(Trained({.name = "local_sgd", .local_steps = 1}, OptimizerKind::kSgd), plain),
            1e-5);
}

TEST(Strategies, OnlyAverageStatistics) {
  const auto statistics = [](const StrategyChoice& choice) {
    return Vector(Trained(choice, OptimizerKind::kMomentum, true)[std::slice(30, 10, 1)]);
  };
  const Vector expected = statistics({});
  EXPECT_LT(Distance(statistics({.push_fraction = 0.1}), expected), 1e-5);
  EXPECT_LT(
      Distance(statistics({.name = "hierarchical", .push_fraction = 0.1, .clusters = 2}), expected),
      1e-5);
  EXPECT_LT(Distance(statistics({.name = "gossip", .global_every = 1}), expected), 1e-5);
}

struct Replicas {
  void Mix(const StrategyChoice& choice, uint32_t round) {
    if (choice.name == "local_sgd" ||
        (choice.global_every != 0 && (round + 1) % choice.global_every == 0)) {
      w.assign(kTrainers, Mean(w));
      if (choice.name == "gossip") u.assign(kTrainers, Mean(u));
    } else if (choice.gossip_mix == GossipMix::kPair) {
      MixPair(w, round);
      if (choice.mix_momentum) MixPair(u, round);
    } else {
      MixSender(choice, round % kTrainers);
    }
  }

  static void MixPair(std::vector<Vector>& all, uint32_t round) {
    const uint32_t pair = round % (kTrainers / 2);
    const uint32_t first = 2 * pair;
    const Vector m = (all[first] + all[first + 1]) / 2.0;
    for (uint32_t id = 0; id < kTrainers; ++id)
      all[id] = id / 2 == pair ? m : Vector(all[id] / 3.0 + 2.0 * m / 3.0);
  }

  void MixSender(const StrategyChoice& choice, uint32_t s) {
    for (uint32_t id = 0; id < kTrainers; ++id) {
      if (id == s) continue;
      w[id] = (w[id] + w[s]) / 2.0;
      if (choice.gossip_alpha) {
        const double alpha = *choice.gossip_alpha;
        b[id] = kMomentum * (alpha * b[id] + (1 - alpha) * u[s]) + g[s];
        u[id] = (u[id] + b[id]) / 2.0;
      } else if (choice.mix_momentum) {
        u[id] = (u[id] + u[s]) / 2.0;
      }
    }
  }

  std::vector<Vector> w{kTrainers, Vector(1, kSize)};
  std::vector<Vector> u{kTrainers, Vector(kSize)};
  std::vector<Vector> g = u;
  std::vector<Vector> b = u;
};

Vector ReplicasByHand(const StrategyChoice& choice) {
  Replicas all;
  for (uint32_t step = 0; step < 2 * kSteps; ++step) {
    for (uint32_t id = 0; id < kTrainers; ++id) {
      all.g[id] = Slopes(all.w[id], id, step);
      all.u[id] = kMomentum * all.u[id] + all.g[id] + kDecay * all.w[id];
      all.w[id] -= kRate * all.u[id];
    }
    if ((step + 1) % choice.local_steps == 0) all.Mix(choice, step / choice.local_steps);
  }
  return Mean(all.w);
}

TEST(LocalSgdAndGossip, FollowTheirEquations) {
  const StrategyChoice pair{.name = "gossip", .local_steps = 3, .global_every = 0};
  std::vector<StrategyChoice> choices(8, pair);
  choices[0].name = "local_sgd";
  for (const int i : {4, 5, 6, 7}) choices[i].gossip_mix = GossipMix::kSender;
  for (const int i : {2, 5}) choices[i].mix_momentum = true;
  for (const int i : {3, 7}) choices[i].global_every = 3;
  for (const int i : {6, 7}) choices[i].gossip_alpha = 0.45;
  for (const StrategyChoice& choice : choices) {
    EXPECT_LT(Distance(Trained(choice), ReplicasByHand(choice)), 1e-5) << &choice - choices.data();
  }
}

TEST(TopK, ChoosesWhatAStableSortWouldHoweverTheValuesLie) {
  TopK top_k;
  for (uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const uint64_t k = 1 + random.Below(seed % 2 == 0 ? 300 : 4000);
    std::vector<float> values(3000);
    for (size_t i = 0; i < values.size(); ++i) {
      // Many ties and zeros; or large values just where the sample looks.
      const float peak = seed % 3 == 1 && i % (k / 32 | 1) == 0 ? 100 : 1;
      values[i] = seed % 3 == 0 ? std::round(random.Around(2)) : random.Around(peak);
    }
    std::vector<uint32_t> expected(values.size());
    std::iota(expected.begin(), expected.end(), 0);
    std::erase_if(expected, [&](uint32_t i) { return values[i] == 0; });
    std::ranges::stable_sort(expected, {}, [&](uint32_t i) { return -std::abs(values[i]); });
    expected.resize(std::min<size_t>(expected.size(), k));
    std::ranges::sort(expected);

    const uint32_t cut = random.Below(values.size());
    const auto& indices =
        top_k.Choose(std::array{std::span(values).first(cut), std::span(values).subspan(cut)}, k);
    std::vector<uint32_t> found = indices[0];
    for (const uint32_t place : indices[1]) found.push_back(cut + place);
    EXPECT_EQ(found, expected) << "seed " << seed;
  }
}

}  // namespace
}  // namespace rowhouse
