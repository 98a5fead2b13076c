// Many clients and a real server process: nothing is lost, repeated or piled up.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <latch>
#include <thread>

#include "ps/base/hash.h"
#include "ps/client/client.h"
#include "ps/client/inspect.h"
#include "tests/tools/cli/serve_process.h"
#include "tools/bench/meter.h"

namespace rowhouse {
namespace {

using namespace std::chrono_literals;
using testing::Each;

constexpr uint64_t kMegabyte = 1 << 20;

// These two sanitizers hold on to freed memory, and shadow the rest: sizes then say nothing.
bool MemoryIsBelow([[maybe_unused]] uint64_t bytes, [[maybe_unused]] uint64_t bound) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  return true;
#else
  return bytes < bound;
#endif
}

// Clients that all add 1 to the same rows, of 64 bytes each.
class Crowd {
 public:
  Crowd(const std::string& endpoint, size_t clients, size_t rows) : ones_(rows * 16, 1) {
    rlimit files{};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    for (size_t i = 0; i < rows; ++i) keys_.push_back(Mix(i));
    for (size_t i = 0; i < clients; ++i) {
      tables_.push_back(clients_.emplace_back(endpoint).CreateTable({.name = "sums", .width = 16}));
    }
  }

  Future AddOne(size_t client) {
    return clients_[client].Push(tables_[client], keys_, ones_, Action::kAdd);
  }

  // Runs work(client) for all at once, until the threads are destroyed.
  std::vector<std::jthread> Start(const std::function<void(size_t)>& work) const {
    std::vector<std::jthread> threads(clients_.size());
    for (size_t i = 0; i < threads.size(); ++i) threads[i] = std::jthread(work, i);
    return threads;
  }

  std::vector<float> Sums() {
    std::vector<float> sums(ones_.size());
    clients_[0].Pull(tables_[0], keys_, sums).Wait();
    return sums;
  }

  void Leave() { clients_.clear(); }

 private:
  std::vector<Key> keys_;
  std::vector<float> ones_;
  std::vector<Client> clients_;
  std::vector<TableHandle> tables_;
};

TEST(Load, EveryPushOf64ClientsIsAppliedOnceInFlatMemory) {
  constexpr int kClients = 64;
  const ServeProcess server;
  Crowd crowd(server.endpoint(), kClients, 512);
  const auto push = [&](int times) {
    crowd.Start([&](size_t client) {
      for (int i = 0; i < times; ++i) crowd.AddOne(client).Wait();
    });
  };
  push(20);
  const uint64_t warm = ResidentBytes(server.pid());
  push(150);  // 350 MB
  EXPECT_PRED2(MemoryIsBelow, ResidentBytes(server.pid()), warm + 8 * kMegabyte);
  EXPECT_THAT(crowd.Sums(), Each(kClients * 170));
  const ServerReport report = InspectServer(ParseEndpoint(server.endpoint()), kTestDeadline);
  EXPECT_EQ(report.clients, kClients);
  EXPECT_EQ(report.tables.at(0).step, kClients * 170);
}

TEST(Load, ClientsThatOutrunAStoppedServerPileNothingUpOnEitherSide) {
  constexpr int kClients = 16;
  constexpr int kPushes = 200;  // 940 MB in all
  // Each client's window is 2 MB, and malloc keeps some more.
  constexpr uint64_t kAllowance = 6 * kMegabyte * kClients;
  ServeProcess server;
  Crowd crowd(server.endpoint(), kClients, 4096);
  const uint64_t own_before = ResidentBytes(getpid());
  const uint64_t server_before = ResidentBytes(server.pid());

  server.Signal(SIGSTOP);
  std::latch submitted(kClients);
  std::vector<std::jthread> threads = crowd.Start([&](size_t client) {
    std::vector<Future> futures(kPushes);
    for (Future& future : futures) future = crowd.AddOne(client);
    submitted.count_down();
    for (Future& future : futures) future.Wait();
  });
  submitted.wait();
  // Long enough for the clients to wonder what was lost.
  EXPECT_THROW(InspectServer(ParseEndpoint(server.endpoint()), 1500ms), TimeoutError);
  EXPECT_PRED2(MemoryIsBelow, ResidentBytes(getpid()), own_before + kAllowance);

  server.Signal(SIGCONT);
  threads.clear();
  EXPECT_THAT(crowd.Sums(), Each(kClients * kPushes));
  EXPECT_PRED2(MemoryIsBelow, ResidentBytes(getpid()), own_before + kAllowance);
  crowd.Leave();
  server.Signal(SIGTERM);
  EXPECT_PRED2(MemoryIsBelow, server.Wait().peak_bytes,
               std::max(server_before, own_before) + kAllowance);
}

}  // namespace
}  // namespace rowhouse
