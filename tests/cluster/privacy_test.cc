// Differential privacy and secure aggregation as users run them.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "tests/cluster/federated.h"

namespace rowhouse {
namespace {

using ::testing::HasSubstr;
using Json = nlohmann::json;

TEST_F(Federated, ATrainerThatCannotReachTheServersFailsAndSpendsNothing) {
  const Flags flags = {"--timeout_secs=1", "--dp_sigma=1", "--rounds=2"};
  const std::array others = {Member("pserver", 0, flags), Member("scheduler", 0, flags),
                             Member("trainer", 0, flags)};
  const ProcessResult lost =
      Member("trainer", 1, flags + Flags{"--endpoints", FreeEndpoint(), "--model_dir=lost"})
          ->Wait();
  EXPECT_EQ(lost.status, 1);
  EXPECT_THAT(lost.err, HasSubstr("did not answer"));
  EXPECT_FALSE(exists(folder() / "lost"));
  for (const auto& process : others) EXPECT_EQ(process->Wait().status, 0) << process->Output();
}

TEST_F(Federated, ALateTrainerSpreadsItsEpsilonOverTheRounds) {
  const Flags flags = {"--dp_epsilon=3", "--local_steps=1", "--rounds=100000",
                       "--startup_timeout_secs=4", "--network=softmax"};
  const std::array others = {Member("pserver", 0, flags), Member("scheduler", 0, flags),
                             Member("trainer", 0, flags)};
  others[1]->WaitForOutput("round:1 ");
  const auto late = Member("trainer", 1, flags);
  EXPECT_TRUE(Eventually([&] { return std::ranges::count(late->Output(), '\n') > 10; }));
  EXPECT_THAT(late->Output(), testing::Not(HasSubstr("has spent")));
}

TEST_F(Federated, PrivateTrainingMeetsItsEpsilonWithNoiseThatNoSeedRepeats) {
  const Flags flags = {"--data_dir=numbers", "--network=softmax", "--dp_epsilon=4",
                       "--batch_size=60", "--base_lr=0.5"};
  for (const Flags& way :
       {Flags{"--pass_num=5"}, Flags{"simulate", "--strategy=fedavg", "--trainers=2", "--rounds=5",
                                     "--secure_aggregation"}}) {
    Run(way + flags + Flags{"--model_dir=a"});
    const Json summary = Run(way + flags + Flags{"--model_dir=b"});
    EXPECT_NE(Weights("a", 5), Weights("b", 5));
    EXPECT_LE(summary["epsilon"], 4);
    EXPECT_GT(summary["epsilon"], 3.99);
    EXPECT_EQ(summary["delta"], 1e-5);
    EXPECT_GT(summary["history"].back()["accuracy"], 0.6);
  }
}

TEST_F(Federated, PrivacySpentOnRoundsThatARollbackUndoesStaysSpent) {
  const Flags flags = {"--rounds=40", "--dp_sigma=2", "--network=softmax", "--batch_size=30",
                       "--snapshot_steps=1000"};
  const double unbroken = Run(Flags{"simulate", "--trainers=2", "--snapshot_dir=unbroken"} +
                              kFedAvg + flags)["epsilon"];
  Flags own;
  HeldAtRound(5, 40, [&](const std::string& name) {
    return own = flags + Flags{"--snapshot_dir", name};
  });
  const auto scheduler = Member("scheduler", 0, own + Flags{"--summary=resumed.json"});
  const std::array others = {Member("pserver", 0, own), Member("trainer", 0, own),
                             Member("trainer", 1, own)};
  EXPECT_EQ(scheduler->Wait().status, 0) << scheduler->Output();
  EXPECT_GT(Json::parse(folder().Read("resumed.json"))["epsilon"], unbroken * 1.04);
}

TEST_F(Federated, ALossThatSecureAggregationCannotCarryIsNotReported) {
  folder().Write("large.csv",
                 "label,a,b\n0,9000,-9000\n1,9000,-9000\n0,8000,-7000\n1,8000,-7000\n");
  const Flags flags = {"simulate",   "--strategy=fedavg",    "--trainers=2",  "--network=softmax",
                       "--rounds=1", "--data_dir=large.csv", "--base_lr=1e-9"};
  EXPECT_GT(Run(flags)["history"][0]["loss"], 64);
  EXPECT_TRUE(Run(flags + Flags{"--secure_aggregation"})["history"][0]["loss"].is_null());
  EXPECT_THAT(result_.err, HasSubstr("warning: round 1 reports no loss"));
}

TEST_F(Federated, ATrainerOfAFinishedJobStillReportsWhatItHasSpent) {
  const Flags flags = {"--rounds=2", "--dp_sigma=2", "--network=softmax", "--snapshot_dir=s"};
  const double spent = Run(Flags{"simulate", "--trainers=2"} + kFedAvg + flags)["epsilon"];
  const auto trainer = Member("trainer", 0, flags + Flags{"--summary=own.json"});
  const std::array others = {Member("pserver", 0, flags), Member("scheduler", 0, flags),
                             Member("trainer", 1, flags)};
  EXPECT_EQ(trainer->Wait().status, 0) << trainer->Output();
  EXPECT_EQ(Json::parse(folder().Read("own.json"))["epsilon"], spent);
}

}  // namespace
}  // namespace rowhouse
