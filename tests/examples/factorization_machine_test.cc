#include <fmt/format.h>
#include <gtest/gtest.h>

#include "ps/base/random.h"
#include "ps/client/inspect.h"
#include "tests/tools/cli/serve_process.h"

namespace rowhouse {
namespace {

constexpr uint64_t kUsers = 400;
constexpr uint64_t kItems = 200;

// Users and items each belong to one of four genres. A user likes items of that genre and of the
// next, so everyone likes half of all items: weights alone, without factors, can only guess.
std::string Clicks(size_t count, uint64_t seed) {
  Random random(seed);
  std::string lines;
  for (size_t i = 0; i < count; ++i) {
    const uint64_t user = random.Below(kUsers);
    const uint64_t item = random.Below(kItems);
    lines += fmt::format("{:d} user={} item={}\n", (item - user) % 4 < 2, user, item);
  }
  return lines;
}

// Returns how many examples it predicted correctly.
int Train(const std::string& endpoints, const std::string& clicks) {
  const ProcessResult result = RunProcess(
      {endpoints},
      {.program = std::filesystem::absolute("examples/factorization_machine"), .input = clicks});
  EXPECT_EQ(result.status, 0) << result;
  return std::stoi(result.out);
}

TEST(FactorizationMachine, LearnsWhatOnlyPairsOfFeaturesTellAndLeavesItOnTheServers) {
  const std::string first = FreeEndpoint();
  const std::string second = FreeEndpoint();
  const std::string endpoints = first + "," + second;
  const ServeProcess first_server(first, {"--endpoints=" + endpoints});
  const ServeProcess second_server(second, {"--endpoints=" + endpoints});

  EXPECT_LT(Train(endpoints, Clicks(1000, 1)), 600);
  Train(endpoints, Clicks(30'000, 2));
  EXPECT_GT(Train(endpoints, Clicks(1000, 3)), 950);

  const auto rows = [](const std::string& endpoint) {
    return InspectServer(ParseEndpoint(endpoint), kTestDeadline).tables.at(0).rows;
  };
  EXPECT_EQ(rows(first) + rows(second), kUsers + kItems);
  EXPECT_NEAR(rows(first), rows(second), 100);
}

}  // namespace
}  // namespace rowhouse
