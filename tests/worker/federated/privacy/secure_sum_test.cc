#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <set>

#include "ps/base/bytes.h"
#include "ps/base/hash.h"
#include "ps/base/random.h"
#include "tests/support/errors.h"
#include "worker/federated/privacy/protocol.h"
#include "worker/federated/privacy/secure_sum.h"
#include "worker/federated/privacy/shamir.h"

namespace rowhouse {
namespace {

using testing::Each;
using testing::HasSubstr;
using Words = std::vector<uint32_t>;

enum Phase : uint8_t { kAdvertise, kShare, kMask, kReveal, kNever };

void AddTo(Words& sum, const Words& words) {
  for (size_t i = 0; i < sum.size(); ++i) sum[i] += words[i];
}

// Of the bytes at each position in a word. For uniform words it is 1020 +- 45.
double ChiSquare(const Words& words) {
  std::array<int, 1024> counts{};
  for (const uint32_t word : words) {
    for (int byte = 0; byte < 4; ++byte) ++counts[256 * byte + (word >> 8 * byte & 255)];
  }
  const double expected = static_cast<double>(words.size()) / 256;
  double sum = 0;
  for (const int count : counts) sum += (count - expected) * (count - expected) / expected;
  return sum;
}

// A round, a phase at a time.
struct Round {
  struct Trainer {
    Masker masker;
    Words words;
    Phase drops_at = kNever;
    Words masked{};
  };

  static uint32_t IdOf(uint32_t number) { return 7 * number + 3; }

  Round(uint32_t count, uint32_t threshold, size_t size = 50)
      : unmasker(threshold), sum(size), plain_sum(size) {
    Random random(count);
    for (uint32_t number = 0; number < count; ++number) {
      Words words(size);
      for (uint32_t& word : words) word = random.Next();
      trainers.emplace(IdOf(number), Trainer{Masker(IdOf(number), threshold, count), words});
      asked[IdOf(number)] = "";
    }
  }

  Trainer& trainer(uint32_t number) { return trainers.at(IdOf(number)); }

  void Answer(Phase phase) {
    answers.clear();
    for (const auto& [id, payload] : asked) {
      auto& [masker, words, drops_at, masked] = trainers.at(id);
      if (drops_at <= phase) continue;
      if (phase == kAdvertise) answers[id] = masker.Advertise();
      if (phase == kShare) answers[id] = masker.Share(payload);
      if (phase == kReveal) answers[id] = masker.Reveal(payload);
      if (phase != kMask) continue;
      masker.Mask(payload, masked = words);
      AddTo(sum, masked);
      AddTo(plain_sum, words);
      arrived.push_back(id);
    }
  }

  bool Hear(Phase phase) {
    if (phase == kReveal) return unmasker.Unmask(answers, sum);
    std::optional<Payloads> next;
    if (phase == kAdvertise) next = unmasker.Rosters(answers);
    if (phase == kShare) next = unmasker.Deliver(answers);
    if (phase == kMask) next = unmasker.Survivors(arrived);
    asked = next.value_or(Payloads());
    return next.has_value();
  }

  // Returns the phase that failed, or else `end`.
  Phase Run(Phase end = kNever, int first = kAdvertise) {
    for (int number = first; number < end; ++number) {
      const auto phase = static_cast<Phase>(number);
      Answer(phase);
      if (!Hear(phase)) return phase;
    }
    return end;
  }

  // What the first trainer says to a payload, in the phase that the round has reached.
  std::string Refusal(Phase phase, std::string payload) {
    asked = {{IdOf(0), std::move(payload)}};
    return ErrorOf<Error>([&] { Answer(phase); });
  }

  std::map<uint32_t, Trainer> trainers;
  Unmasker unmasker;
  Payloads asked;
  Payloads answers;
  Words arrived;
  Words sum;
  Words plain_sum;
};

TEST(SecureSum, IsExactForAnyCohortAndLength) {
  for (const uint32_t count : {2, 3, 4, 10, 13}) {
    for (const size_t size : {0, 1, 17, 7001}) {
      Round round(count, count / 2 + 1, size);
      ASSERT_EQ(round.Run(), kNever);
      EXPECT_EQ(round.sum, round.plain_sum);
    }
  }
}

TEST(SecureSum, IsExactWithThreeOfTenDroppingAtAnyPhase) {
  for (const Phase phase : {kAdvertise, kShare, kMask, kReveal}) {
    for (const Words& dropouts : {Words{0, 1, 2}, Words{0, 5, 9}, Words{3, 7, 8}}) {
      Round round(10, 6);
      for (const uint32_t number : dropouts) round.trainer(number).drops_at = phase;
      ASSERT_EQ(round.Run(), kNever);
      EXPECT_EQ(round.arrived.size(), phase == kReveal ? 10 : 7);
      EXPECT_EQ(round.sum, round.plain_sum);
    }
  }
}

TEST(SecureSum, IsExactWithDropoutsAtEveryPhaseDownToTheThreshold) {
  Round round(14, 6);
  for (uint32_t i = 0; i < 8; ++i) round.trainer(i * 5 % 14).drops_at = static_cast<Phase>(i % 4);
  ASSERT_EQ(round.Run(), kNever);
  EXPECT_EQ(round.sum, round.plain_sum);
}

TEST(SecureSum, GivesNothingBelowTheThreshold) {
  for (const Phase phase : {kAdvertise, kShare, kMask, kReveal}) {
    Round round(10, 6);
    for (uint32_t i = 0; i < 5; ++i) round.trainer(2 * i).drops_at = phase;
    ASSERT_EQ(round.Run(phase), phase);
    round.Answer(phase);
    const Words before = round.sum;
    EXPECT_FALSE(round.Hear(phase));
    EXPECT_EQ(round.sum, before);
  }
}

TEST(SecureSum, GivesTheWeightedMeanOfAHundredWithoutOverflow) {
  Round round(100, 51, 3);
  Random random(1);
  double mean = 0;
  for (uint32_t i = 0; i < 100; ++i) {
    const std::array<float, 3> values = {64, -1e9F, random.Around(1)};
    const float factor = static_cast<float>(i + 1) / 5050;
    EXPECT_EQ(Quantize(values, factor, round.trainer(i).words.data()), 1);
    mean += factor * values[2];
  }
  ASSERT_EQ(round.Run(), kNever);
  const auto value = [&](size_t i) {
    return static_cast<int32_t>(round.sum[i]) / double{kQuantizeScale};
  };
  EXPECT_NEAR(value(0), 64, 1e-5);
  EXPECT_NEAR(value(1), -64, 1e-5);
  EXPECT_NEAR(value(2), mean, 50 / kQuantizeScale);
}

TEST(SecureSum, MakesEqualInputsUniformAndDifferent) {
  std::set<Words> seen;
  for (int repeat = 0; repeat < 2; ++repeat) {
    Round round(3, 2, 20000);
    for (auto& [id, trainer] : round.trainers) std::ranges::fill(trainer.words, 1);
    ASSERT_EQ(round.Run(), kNever);
    EXPECT_THAT(round.sum, Each(3));
    for (const auto& [id, trainer] : round.trainers) {
      EXPECT_NEAR(ChiSquare(trainer.masked), 1020, 320);
      seen.emplace(trainer.masked.begin(), trainer.masked.begin() + 4);
    }
  }
  EXPECT_EQ(seen.size(), 6);
}

// The scheduler learns each survivor's own mask, so the masks of pairs must do the hiding.
TEST(SecureSum, LeavesASurvivorsWordsUniformWithoutItsOwnMask) {
  Round round(3, 2, 20000);
  std::ranges::fill(round.trainer(0).words, 0);
  round.Run(kShare);
  const uint64_t number = HashBytes(round.asked.begin()->second);
  ASSERT_EQ(round.Run(kNever, kShare), kNever);
  std::vector<Scalar> shares;
  for (const auto& [id, payload] : round.answers) {
    shares.push_back(FromBytes<Scalar>(BodyOf(payload, PayloadKind::kReveal, number)->data()));
  }
  const Secret seed = SeedOf(Recovery(Words{0, 1, 2}).Join(shares));
  ApplyMasks(std::array{MaskStream{seed, true}}, round.trainer(0).masked);
  EXPECT_NEAR(ChiSquare(round.trainer(0).masked), 1020, 320);
}

TEST(SecureSum, TakesADamagedOrStaleLetterForADropout) {
  for (const Phase phase : {kAdvertise, kShare, kReveal}) {
    Round other(10, 6);
    other.Run(phase);
    other.Answer(phase);
    Round round(10, 6);
    round.Run(phase);
    round.Answer(phase);
    round.answers[Round::IdOf(0)].back() ^= 1;
    round.answers[Round::IdOf(1)].pop_back();
    round.answers[Round::IdOf(2)] = "";
    round.answers[Round::IdOf(3)] = other.answers[Round::IdOf(phase == kAdvertise ? 4 : 3)];
    round.answers[1000] = round.answers[Round::IdOf(9)];
    ASSERT_TRUE(round.Hear(phase));
    ASSERT_EQ(round.Run(kNever, phase + 1), kNever);
    EXPECT_EQ(round.arrived.size(), phase == kReveal ? 10 : 6);
    EXPECT_EQ(round.sum, round.plain_sum);
  }
}

TEST(Unmasker, NoticesWrongSharesAndCanBeTriedAgain) {
  Round round(4, 3);
  round.Run(kReveal);
  round.Answer(kReveal);
  Payloads swapped = round.answers;
  std::swap(swapped[Round::IdOf(0)], swapped[Round::IdOf(1)]);
  EXPECT_FALSE(round.unmasker.Unmask(swapped, round.sum));
  EXPECT_TRUE(round.Hear(kReveal));
  EXPECT_EQ(round.sum, round.plain_sum);
  EXPECT_THAT(ErrorOf<Error>([&] { round.Hear(kReveal); }), HasSubstr("repeated"));
  EXPECT_THAT(ErrorOf<Error>([&] { round.Hear(kMask); }), HasSubstr("repeated"));
}

TEST(Masker, TakesEachStepOnceAndInOrder) {
  for (const Phase phase : {kAdvertise, kShare, kMask, kReveal}) {
    Round round(3, 2);
    round.Run(phase);
    if (phase != kReveal) {
      EXPECT_THAT(ErrorOf<Error>([&] { round.Answer(kReveal); }), HasSubstr("out of order"));
    }
    round.Answer(phase);
    EXPECT_THAT(ErrorOf<Error>([&] { round.Answer(phase); }), HasSubstr("repeated"));
  }
}

TEST(Masker, RefusesADamagedLetterAndThenAnyOther) {
  for (const Phase phase : {kShare, kMask, kReveal}) {
    Round round(3, 2);
    round.Run(phase);
    const std::string payload = round.asked.begin()->second;
    EXPECT_THAT(round.Refusal(phase, payload.substr(0, payload.size() - 1)),
                HasSubstr("malformed"));
    EXPECT_THAT(round.Refusal(phase, payload), HasSubstr("follows a refusal"));
  }
}

TEST(Masker, RefusesARosterThatBreaksItsRules) {
  using Members = std::vector<Member>;
  const auto refusal = [](void (*edit)(Members&), uint32_t threshold = 3) {
    Round round(4, 3);
    round.Run(kShare);
    Members members =
        ItemsIn<Member>(BodyOf(round.asked.begin()->second, PayloadKind::kRoster, 0)->substr(4));
    edit(members);
    const std::string body = std::string(AsBytes(Words{threshold})).append(AsBytes(members));
    return round.Refusal(kShare, Enclose(PayloadKind::kRoster, 0, body));
  };
  EXPECT_EQ(refusal([](Members&) {}), "no error");
  EXPECT_THAT(refusal([](Members&) {}, 2), HasSubstr("threshold is 2, not 3"));
  EXPECT_THAT(refusal([](Members& m) { m.resize(2); }), HasSubstr("has 2 trainers, not 3 to 4"));
  EXPECT_THAT(refusal([](Members& m) { m.push_back({99, {9}}); }), HasSubstr("has 5 trainers"));
  EXPECT_THAT(refusal([](Members& m) { m[2].id = m[1].id; }), HasSubstr("repeated"));
  EXPECT_THAT(refusal([](Members& m) { m.erase(m.begin()); }),
              HasSubstr("leaves this trainer out"));
  EXPECT_THAT(refusal([](Members& m) { m[0].public_key[0] ^= 1; }), HasSubstr("another key"));
  EXPECT_THAT(refusal([](Members& m) { m[1].public_key = {}; }), HasSubstr("unusable"));
  EXPECT_THAT(refusal([](Members& m) { m[1].public_key = m[2].public_key; }),
              HasSubstr("repeated"));
}

TEST(Masker, RefusesSharesMeantForAnother) {
  Round round(3, 2);
  round.Run(kMask);
  EXPECT_THAT(round.Refusal(kMask, round.asked[Round::IdOf(1)]), HasSubstr("another trainer"));
}

TEST(Masker, RefusesSurvivorsThatBreakItsRules) {
  const auto refusal = [](const Words& places) {
    Round round(5, 3);
    round.trainer(4).drops_at = kShare;
    round.Run(kShare);
    const uint64_t number = HashBytes(round.asked.begin()->second);
    round.Run(kReveal, kShare);
    return round.Refusal(kReveal, Enclose(PayloadKind::kSurvivors, number, AsBytes(places)));
  };
  EXPECT_EQ(refusal({0, 1, 3}), "no error");
  EXPECT_THAT(refusal({0, 1}), HasSubstr("has 2 trainers"));
  EXPECT_THAT(refusal({0, 1, 1}), HasSubstr("repeated"));
  EXPECT_THAT(refusal({1, 2, 3}), HasSubstr("leaves this trainer out"));
  EXPECT_THAT(refusal({0, 1, 4}), HasSubstr("sent no shares"));
}

TEST(Masker, RefusesAThresholdThatCannotWork) {
  EXPECT_THAT(ErrorOf([] { Masker(0, 1, 5); }), HasSubstr("2 or more"));
  EXPECT_THAT(ErrorOf([] { Masker(0, 6, 5); }), HasSubstr("never reach"));
  EXPECT_THAT(ErrorOf([] { Unmasker{0}; }), HasSubstr("2 or more"));
}

// The members are bits. If they fell into two groups, the sum of each would show.
bool Connected(uint32_t members, uint32_t count, uint32_t threshold) {
  Words reached = {static_cast<uint32_t>(std::countr_zero(members))};
  members &= members - 1;
  for (size_t i = 0; i < reached.size(); ++i) {
    for (uint32_t other = 0; other < count; ++other) {
      if ((members >> other & 1) == 0 || !AreNeighbours(reached[i], other, count, threshold))
        continue;
      members ^= 1U << other;
      reached.push_back(other);
    }
  }
  return members == 0;
}

TEST(Neighbours, ConnectAnySurvivorsLessThePromisedColluders) {
  for (int count = 2; count <= 12; ++count) {
    for (int threshold = 2; threshold <= count; ++threshold) {
      const int colluders = std::max(0, 2 * threshold - count - 1);
      for (uint32_t honest = 1; honest < 1U << count; ++honest) {
        if (std::popcount(honest) < threshold - colluders) continue;
        ASSERT_TRUE(Connected(honest, count, threshold))
            << count << ' ' << threshold << ' ' << honest;
      }
    }
  }
}

TEST(Shamir, NeedsAThresholdOfShares) {
  const Scalar secret = NewScalar();
  const std::vector<Scalar> shares = Split(secret, 3, 6);
  EXPECT_EQ(Recovery(Words{5, 0, 3}).Join(std::array{shares[5], shares[0], shares[3]}), secret);
  EXPECT_NE(Recovery(Words{0, 3}).Join(std::array{shares[0], shares[3]}), secret);
  EXPECT_THAT(shares, Each(testing::Ne(secret)));
}

}  // namespace

}  // namespace rowhouse
