// Each optimiser against its definition, in doubles, on every instruction set.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "ps/base/random.h"
#include "ps/table/table_set.h"
#include "ps/table/vector_math.h"
#include "tests/support/instruction_sets.h"

namespace rowhouse {
namespace {

using ::testing::ElementsAre;
using ::testing::FloatNear;

// One row, by the formulas of spec.h.
struct PlainRow {
  void Step(const Optimizer& o, double t, std::vector<double> g) {
    const double length = std::sqrt(std::inner_product(g.begin(), g.end(), g.begin(), 0.0));
    for (size_t i = 0; i < g.size(); ++i) {
      if (o.clip != 0 && length > o.clip) g[i] *= o.clip / length;
      g[i] += o.weight_decay * w[i];
    }
    for (const double component : g) row_s += component * component / static_cast<double>(g.size());
    for (size_t i = 0; i < g.size(); ++i) w[i] -= o.rate * Direction(o, t, g[i], m[i], s[i]);
  }

  double Direction(const Optimizer& o, double t, double g, double& mean, double& squares) const {
    switch (o.kind) {
      case OptimizerKind::kSgd:
        return g;
      case OptimizerKind::kMomentum:
        return mean = o.momentum * mean + g;
      case OptimizerKind::kAdagrad:
        return g / (std::sqrt(squares += g * g) + o.epsilon);
      case OptimizerKind::kRowwiseAdagrad:
        return g / (std::sqrt(row_s) + o.epsilon);
      default:
        mean = o.momentum * mean + (1 - o.momentum) * g;
        squares = o.beta2 * squares + (1 - o.beta2) * g * g;
        return mean / (1 - std::pow(o.momentum, t)) /
               (std::sqrt(squares / (1 - std::pow(o.beta2, t))) + o.epsilon);
    }
  }

  std::vector<double> w;
  std::vector<double> m = std::vector<double>(w.size());
  std::vector<double> s = m;
  double row_s = 0;
};

// Rows 0 to spec.rows - 1 of a table of either kind.
class Subject {
 public:
  explicit Subject(const TableSpec& spec, size_t threads = 1)
      : tables_(UINT64_MAX, threads), table_(tables_.Declare(spec, {0, spec.rows})) {
    if (spec.kind == TableKind::kDense) {
      rows_.range = {0, spec.rows};
      return;
    }
    keys_.resize(spec.rows);
    std::iota(keys_.begin(), keys_.end(), 0);
    rows_.keys = keys_;
  }

  void Push(const std::vector<float>& values, Action action = Action::kOptimize) {
    table_.Apply(rows_, values.data(), action);
    table_.FinishStep();
  }

  std::vector<float> Pull() const {
    std::vector<float> values(rows_.size() * table_.spec().width);
    table_.Read(rows_, values.data());
    return values;
  }

  std::vector<Key>& keys() { return keys_; }

 private:
  TableSet tables_;
  Table& table_;
  std::vector<Key> keys_;
  Selection rows_;
};

std::vector<float> Noise(Random& random, size_t size) {
  std::vector<float> values(size);
  for (float& value : values) value = random.Around(1);
  return values;
}

void ExpectAsDefined(const TableSpec& spec, Random& random) {
  Subject subject(spec);
  std::vector<PlainRow> plain(spec.rows, {std::vector<double>(spec.width, 0.5)});
  for (int t = 1; t <= 4; ++t) {
    const std::vector<float> gradient = Noise(random, spec.rows * spec.width);
    subject.Push(gradient);
    for (size_t row = 0; row < spec.rows; ++row) {
      const float* first = &gradient[row * spec.width];
      plain[row].Step(spec.optimizer, t, {first, first + spec.width});
    }
  }
  const std::vector<float> values = subject.Pull();
  for (size_t i = 0; i < values.size(); ++i) {
    ASSERT_NEAR(values[i], plain[i / spec.width].w[i % spec.width], 1e-5)
        << "optimiser " << static_cast<int>(spec.optimizer.kind) << ", width " << spec.width;
  }
}

using EachInstructionSet = InstructionSetTest;

INSTANTIATE_TEST_SUITE_P(, EachInstructionSet, InstructionSets(), InstructionSetName);

TEST_P(EachInstructionSet, OptimisersFollowTheirDefinitions) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    ExpectAsDefined({.name = "t",
                     .kind = static_cast<TableKind>(random.Below(2)),
                     .rows = 3,
                     .width = static_cast<uint32_t>(1 + random.Below(trial < 40 ? 2 : 50)),
                     .initializer = {.mean = 0.5F},
                     .optimizer = {.kind = static_cast<OptimizerKind>(trial % 5),
                                   .rate = 0.1F,
                                   .epsilon = 0.01F,
                                   .momentum = 0.8F,
                                   .beta2 = 0.9F,
                                   .clip = 2.0F * static_cast<float>(random.Below(2)),
                                   .weight_decay = 0.1F * static_cast<float>(random.Below(2))}},
                    random);
  }
}

TEST_P(EachInstructionSet, SixteenBitsRoundToTheNearestAndNeverToInfinity) {
  std::vector<float> half = {1 + 0x1p-11F, 1 + 0x3p-11F, -1 - 0x1.1p-11F, 0x1p-24F, 1e9F, 0};
  RoundTo(Precision::kFloat16, half);
  EXPECT_THAT(half, ElementsAre(1, 1 + 0x1p-9F, -1 - 0x1p-10F, 0x1p-24F, 65504, 0));
  std::vector<float> brain = {1 + 0x1p-8F, 1 + 0x3p-8F, -1 - 0x1.1p-8F, -3.4e38F};
  RoundTo(Precision::kBfloat16, brain);
  EXPECT_THAT(brain, ElementsAre(1, 1 + 0x1p-6F, -1 - 0x1p-7F, -0x1.FEp127F));
}

TEST_P(EachInstructionSet, UpdatesTooSmallForSixteenBitRowsStillAddUp) {
  for (const Precision precision : {Precision::kFloat16, Precision::kBfloat16}) {
    Subject subject({.name = "t",
                     .rows = 40,
                     .width = 27,
                     .initializer = {.mean = 1.5F},
                     .optimizer = {.kind = OptimizerKind::kMomentum, .rate = 2e-4F, .momentum = 0},
                     .precision = precision});
    for (int step = 0; step < 500; ++step) subject.Push(std::vector<float>(1080, 1));
    const std::vector<float> values = subject.Pull();
    EXPECT_NEAR(std::reduce(values.begin(), values.end(), 0.0) / 1080, 1.4, 0.01);
  }
}

TEST_P(EachInstructionSet, UpdatesBelowTheLeastHalfFloatStillAddUp) {
  Subject subject({.name = "t", .rows = 40, .width = 27, .precision = Precision::kFloat16});
  for (int step = 0; step < 500; ++step) subject.Push(std::vector<float>(1080, 2e-6F));
  const std::vector<float> values = subject.Pull();
  EXPECT_NEAR(std::reduce(values.begin(), values.end(), 0.0) / 1080, -1e-5, 1e-6);
}

TEST(Adam, MatchesAWorkedExample) {
  Subject subject({.name = "t", .rows = 1, .optimizer = {.kind = OptimizerKind::kAdam, .rate = 1}});
  subject.Push({2});
  EXPECT_THAT(subject.Pull(), ElementsAre(FloatNear(-1, 1e-5F)));
  // m = 0.08 / 0.19 and s = 0.004996 / 0.001999, so the step is 0.421053 / 1.580902.
  subject.Push({-1});
  EXPECT_THAT(subject.Pull(), ElementsAre(FloatNear(-1.266337F, 1e-5F)));
}

TEST(Clip, TamesAGradientWhoseSquareOverflows) {
  Subject subject({.name = "t", .rows = 1, .width = 2, .optimizer = {.rate = 1, .clip = 5}});
  subject.Push({3e30F, 4e30F});
  EXPECT_THAT(subject.Pull(), ElementsAre(FloatNear(-3, 1e-5F), FloatNear(-4, 1e-5F)));
}

TEST(Schedule, ScalesTheRateStepByStep) {
  const auto rates = [](const Schedule& schedule) {
    Subject subject({.name = "t", .rows = 1, .optimizer = {.rate = 100, .schedule = schedule}});
    std::vector<float> seen(5);
    for (float& rate : seen) {
      rate = subject.Pull()[0];
      subject.Push({1});
      rate -= subject.Pull()[0];
    }
    return seen;
  };
  EXPECT_THAT(rates({.warmup_steps = 4}), ElementsAre(25, 50, 75, 100, 100));
  EXPECT_THAT(rates({.drop_steps = {1, 3}}), ElementsAre(100, 10, 10, 1, 1));
  EXPECT_THAT(rates({.decay_steps = 4}), ElementsAre(100, 75, 50, 25, 0));
}

TEST(Threads, ChangeNoBitEvenWhenKeysRepeat) {
  for (const TableKind kind : {TableKind::kDense, TableKind::kSparse}) {
    const TableSpec spec{.name = "t",
                         .kind = kind,
                         .rows = 5003,
                         .width = 11,
                         .initializer = {.spread = 1},
                         .optimizer = {.kind = OptimizerKind::kAdam}};
    const auto train = [&](size_t threads) {
      Random random(1);
      Subject subject(spec, threads);
      for (int step = 0; step < 4; ++step) {
        for (Key& key : subject.keys()) key = random.Below(spec.rows);
        subject.Push(Noise(random, spec.rows * spec.width));
      }
      return subject.Pull();
    };
    EXPECT_TRUE(train(1) == train(3));
  }
}

}  // namespace
}  // namespace rowhouse
