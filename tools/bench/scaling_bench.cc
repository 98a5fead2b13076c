// Whether a scan's cost for each row grows with the table, and a push's with the number of tables.
// Each is the CPU time of a client and its server on loopback, the median of sides that take turns.
// It needs 9 GB of memory.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <thread>

#include "ps/client/client.h"
#include "ps/server/serve.h"
#include "ps/table/table_set.h"
#include "ps/wire/zmq_transport.h"
#include "tools/launch/port.h"

namespace rowhouse {
namespace {

constexpr uint32_t kWidth = 16;

class Server {
 public:
  Server()
      : thread_([this, transport = Listen(ParseEndpoint(port_.endpoint()))] {
          Serve({.memory_limit = TableMemoryLimit()}, *transport, {.stop = &stop_});
        }) {}
  ~Server() { stop_ = true; }

  Client Connect() const { return Client(port_.endpoint()); }

 private:
  ReservedPort port_;
  std::atomic<bool> stop_ = false;
  std::jthread thread_;
};

TableHandle Filled(Client& client, const std::string& name, size_t rows) {
  TableHandle table = client.CreateTable({.name = name, .width = kWidth});
  std::vector<Key> keys(std::min<size_t>(rows, 100'000));
  const std::vector<float> values(keys.size() * kWidth, 1);
  for (Key first = 0; first < rows; first += keys.size()) {
    std::iota(keys.begin(), keys.end(), first);
    client.Push(table, keys, values).Wait();
  }
  return table;
}

// Each side does some work, and returns how many units that was.
using Side = std::function<size_t()>;

void Compare(std::string_view what, const std::array<Side, 2>& sides) {
  constexpr int kRounds = 5;
  std::array<std::array<double, kRounds>, 2> costs{};
  for (int round = 0; round < kRounds; ++round) {
    for (size_t side = 0; side < sides.size(); ++side) {
      const double start = CpuSeconds();
      const auto units = static_cast<double>(sides[side]());
      costs[side][round] = 1e9 * (CpuSeconds() - start) / units;
    }
  }
  for (auto& rounds : costs) std::ranges::sort(rounds);
  const double small = costs[0][kRounds / 2];
  const double large = costs[1][kRounds / 2];
  fmt::print("{}: {:.0f} and {:.0f} ns, a ratio of {:.2f}\n", what, small, large, large / small);
}

void CompareScans() {
  const Server server;
  Client client = server.Connect();
  const auto scans = [&](size_t rows, int times) -> Side {
    return [&, times, table = Filled(client, std::to_string(rows), rows)] {
      size_t seen = 0;
      for (int i = 0; i < times; ++i) {
        client.Scan(table, [&](auto keys, auto /*values*/) { seen += keys.size(); });
      }
      return seen;
    };
  };
  Compare("A scanned row, of 1 and of 100 million", {scans(1'000'000, 20), scans(100'000'000, 1)});
}

void ComparePushes() {
  const auto pushes = [](const Server& server, size_t tables) -> Side {
    const auto client = std::make_shared<Client>(server.Connect());
    for (size_t i = 1; i < tables; ++i) Filled(*client, std::to_string(i), 1);
    return [client, table = Filled(*client, "pushed", 1)] {
      constexpr size_t kPushes = 10'000;
      const std::array<Key, 1> key{};
      const std::array<float, kWidth> row{};
      for (size_t i = 0; i < kPushes; ++i) client->Push(table, key, row).Wait();
      return kPushes;
    };
  };
  const std::array<Server, 2> servers;
  Compare("A push of one row, with 1 and with 4,096 tables",
          {pushes(servers[0], 1), pushes(servers[1], TableSet::kMostTables)});
}

}  // namespace
}  // namespace rowhouse

int main() {
  rowhouse::KeepFreedMemory();
  rowhouse::ComparePushes();
  rowhouse::CompareScans();
}
