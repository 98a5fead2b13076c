// Clients count on `serve --durable` while its servers are killed. ROWHOUSE_KILLS sets how often.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <future>
#include <numeric>

#include "ps/base/random.h"
#include "ps/client/client.h"
#include "tests/support/files.h"
#include "tests/tools/cli/serve_process.h"

namespace rowhouse {
namespace {

constexpr size_t kClients = 8;
constexpr size_t kKeys = 64;

// Adds 1 to its own keys, and to some that all share, until it is told to stop. Returns how often.
uint64_t Count(const std::string& endpoints, size_t client_number, const std::atomic<bool>& stop,
               std::atomic<uint64_t>& progress) {
  Client client(endpoints);
  const TableHandle table = client.CreateTable({.name = "counts"});
  std::vector<Key> keys(2 * kKeys);
  std::iota(keys.begin(), keys.begin() + kKeys, 0);
  std::iota(keys.begin() + kKeys, keys.end(), (1 + client_number) * kKeys);
  const std::vector<float> ones(keys.size(), 1);
  std::vector<float> own(kKeys);
  uint64_t pushes = 0;
  while (!stop) {
    // The pull is under way together with a push on either side of it.
    Future first = client.Push(table, keys, ones, Action::kAdd);
    Future pull = client.Pull(table, std::span(keys).last(kKeys), own);
    Future second = client.Push(table, keys, ones, Action::kAdd);
    for (Future* future : {&first, &pull, &second}) future->Wait();
    if (std::ranges::count(own, pushes + 1) != kKeys)
      throw Error("a pull did not see just the pushes before it");
    pushes += 2;
    ++progress;
  }
  return pushes;
}

TEST(DurableServers, LoseNoAcknowledgedPushToAnyKill) {
  const char* wanted = std::getenv("ROWHOUSE_KILLS");
  const int kills = wanted != nullptr ? std::stoi(wanted) : 6;
  const TempFolder folder;
  const std::array<std::string, 3> addresses{FreeEndpoint(), FreeEndpoint(), FreeEndpoint()};
  const std::string endpoints = addresses[0] + "," + addresses[1] + "," + addresses[2];
  const std::vector<std::string> flags{"--endpoints=" + endpoints,
                                       "--snapshot_dir=" + folder.path().native(), "--durable",
                                       "--snapshot_steps=500"};
  std::array<std::optional<ServeProcess>, 3> servers;
  for (size_t i = 0; i < servers.size(); ++i) servers[i].emplace(addresses[i], flags);

  std::atomic<bool> stop = false;
  std::atomic<uint64_t> progress = 0;
  std::vector<std::future<uint64_t>> clients(kClients);
  for (size_t i = 0; i < kClients; ++i)
    clients[i] =
        std::async(std::launch::async, [&, i] { return Count(endpoints, i, stop, progress); });
  Random random(1);
  const auto kill_one = [&] {
    const size_t victim = random.Below(servers.size());
    servers[victim].reset();
    servers[victim].emplace(addresses[victim], flags);
  };
  // Often a second server is killed while the clients are still recovering from the first.
  for (int killed = 0; killed < kills && !stop;) {
    const uint64_t awaited = progress + kClients + random.Below(100);
    if (!Eventually([&] { return progress >= awaited; })) stop = true;
    do kill_one();
    while (++killed < kills && random.Below(2) == 0);
  }
  EXPECT_FALSE(stop.exchange(true)) << "the clients made no progress";

  std::vector<float> expected(kKeys, 0);
  for (std::future<uint64_t>& client : clients) {
    const auto pushes = static_cast<float>(client.get());
    for (size_t i = 0; i < kKeys; ++i) expected[i] += pushes;
    expected.insert(expected.end(), kKeys, pushes);
  }
  for (size_t i = 0; i < servers.size(); ++i) servers[i].emplace(addresses[i], flags);
  Client client(endpoints);
  std::vector<Key> keys(expected.size());
  std::iota(keys.begin(), keys.end(), 0);
  std::vector<float> counts(keys.size());
  client.Pull(client.OpenTable("counts"), keys, counts).Wait();
  EXPECT_EQ(counts, expected);
  std::printf("%d kills, %.0f pushes\n", kills, expected[0]);
}

}  // namespace
}  // namespace rowhouse
