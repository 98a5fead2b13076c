// The client of compare_tier.py and compare_log.py, which start the servers and read the figures.
//
//   rows_bench STORE STEP...
//
// A store is `rocksdb,FOLDER,GB`, `embedded[,FOLDER,GB]` or `server,ENDPOINT,PID`. The steps are
// `fill,ROWS`, `check,ROWS`, `paced,ROWS,SECONDS`, `uniform,ROWS,SECONDS` and `zipf,ROWS,SECONDS`.
// Each prints a line of JSON.
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <sstream>
#include <thread>

#include "ps/base/fail.h"
#include "ps/base/floats.h"
#include "ps/base/pages.h"
#include "ps/client/client.h"
#include "ps/table/key_set.h"
#include "tools/bench/meter.h"
#include "tools/bench/plain_rocksdb.h"

namespace rowhouse {
namespace {

constexpr uint32_t kWidth = 16;
constexpr size_t kDraws = 4096;

class ClientRows final : public RowService {
 public:
  ClientRows(Client client, pid_t server)
      : client_(std::move(client)),
        server_(server),
        table_(client_.ListTables().empty()
                   ? client_.CreateTable(
                         {.name = "rows", .width = kWidth, .optimizer = {.rate = kBenchStep}})
                   : client_.OpenTable("rows")) {}

  pid_t server() const override { return server_; }
  bool rounds() const override { return false; }
  void Assign(std::span<const Key> keys, std::span<const float> rows) override {
    client_.Push(table_, keys, rows, Action::kAssign).Wait();
  }
  void Pull(std::span<const Key> keys, std::span<float> rows) override {
    client_.Pull(table_, keys, rows).Wait();
  }
  void Push(std::span<const Key> keys, std::span<float> rows) override {
    client_.Push(table_, keys, std::span(gradients_).first(rows.size())).Wait();
  }

 private:
  Client client_;
  const pid_t server_;
  const TableHandle table_;
  const Floats gradients_ = Floats(kDraws * kWidth, -1);
};

std::vector<std::string> Fields(const char* word) {
  std::vector<std::string> fields;
  std::istringstream text(word);
  for (std::string field; std::getline(text, field, ',');) fields.push_back(field);
  return fields;
}

std::unique_ptr<RowService> OpenStore(const std::vector<std::string>& store) {
  if (store.at(0) == "rocksdb")
    return std::make_unique<PlainRocksDb>(store.at(1), std::stod(store.at(2)) * 1e9, kWidth);
  if (store.at(0) == "server")
    return std::make_unique<ClientRows>(Client(store.at(1)), std::stoi(store.at(2)));
  return std::make_unique<ClientRows>(
      store.size() == 1
          ? Client::Embedded()
          : Client::Embedded({.disk_dir = store.at(1), .cache_gb = std::stod(store.at(2))}),
      getpid());
}

Floats FilledRows(std::span<const Key> keys) {
  Floats rows(keys.size() * kWidth);
  for (size_t i = 0; i < rows.size(); ++i)
    rows[i] = static_cast<float>(keys[i / kWidth] >> (i % kWidth * 3) & 0xFFF);
  return rows;
}

Figures Fill(RowService& service, uint64_t rows) {
  const Time start = SystemClock().Now();
  std::vector<Key> keys;
  for (uint64_t rank = 0; rank < rows; keys.clear()) {
    while (rank < rows && keys.size() < 4 * kDraws) keys.push_back(KeyOfRank(rank++));
    service.Assign(keys, FilledRows(keys));
  }
  return {{"seconds", ToSeconds(SystemClock().Now() - start)}};
}

// Throws unless a random sample is as Fill left it.
Figures CheckSample(RowService& service, uint64_t rows) {
  Random random(UniqueNumber());
  std::vector<Key> keys(200'000);
  for (Key& key : keys) key = KeyOfRank(random.Below(rows));
  Floats pulled(keys.size() * kWidth);
  const Time start = SystemClock().Now();
  service.Pull(keys, pulled);
  const double seconds = ToSeconds(SystemClock().Now() - start);
  if (pulled != FilledRows(keys)) Fail("a row is not what was written");
  return {{"keys_per_second", static_cast<double>(keys.size()) / seconds}};
}

// Pulls and pushes the distinct keys among each batch's draws. Under Zipf's law a row's chance
// falls as its rank to the power 1.05.
Figures PullAndPush(RowService& service, uint64_t rows, bool is_zipf, double seconds) {
  constexpr double kPower = -0.05;
  const double span = 1 - std::pow(static_cast<double>(rows + 1), kPower);
  Random random(UniqueNumber());
  KeyStream uniform(rows, kDraws, Distribution::kUniform);
  KeySet distinct;
  const auto draw_zipf = [&] {
    distinct.Reset(kDraws);
    for (size_t i = 0; i < kDraws; ++i) {
      const double rank = std::pow(
          1 - span * std::ldexp(static_cast<double>(random.Next() >> 11), -53), 1 / kPower);
      distinct.Add(KeyOfRank(std::min(static_cast<uint64_t>(rank), rows) - 1));
    }
    return distinct.keys();
  };
  Floats values(kDraws * kWidth);
  double keys_in_all = 0;
  const Usage usage = Repeat(service.server(), seconds, [&] {
    const std::span<const Key> keys = is_zipf ? draw_zipf() : uniform.Next();
    service.Pull(keys, std::span(values).first(keys.size() * kWidth));
    service.Push(keys, std::span(values).first(keys.size() * kWidth));
    keys_in_all += static_cast<double>(keys.size());
  });
  // One round was a warm-up.
  const double keys = keys_in_all * usage.rounds / (usage.rounds + 1);
  const double cpu_seconds =
      service.server() == getpid() ? usage.client_cpu_seconds : usage.cpu_seconds();
  return {{"keys_per_cpu_second", keys / cpu_seconds}, {"keys_per_second", keys / usage.seconds}};
}

// Pulls and pushes a million keys a second, as a trainer would.
Figures PushAtAPace(RowService& service, uint64_t rows, double seconds) {
  KeyStream stream(rows, kDraws, Distribution::kUniform);
  Floats values(kDraws * kWidth);
  Time next = SystemClock().Now();
  const Usage usage = Repeat(service.server(), seconds, [&] {
    const std::span<const Key> keys = stream.Next();
    service.Pull(keys, values);
    service.Push(keys, values);
    std::this_thread::sleep_until(next += std::chrono::microseconds(kDraws));
  });
  const double keys = usage.rounds * kDraws;
  return {{"keys_per_second", keys / usage.seconds},
          {"server_ns_per_key", 1e9 * usage.server_cpu_seconds / keys}};
}

Figures TakeStep(RowService& service, const std::vector<std::string>& step) {
  const uint64_t rows = std::stoull(step.at(1));
  if (step[0] == "fill") return Fill(service, rows);
  if (step[0] == "check") return CheckSample(service, rows);
  if (step[0] == "paced") return PushAtAPace(service, rows, std::stod(step.at(2)));
  return PullAndPush(service, rows, step[0] == "zipf", std::stod(step.at(2)));
}

void TakeSteps(std::span<char*> arguments) {
  if (arguments.size() < 2) Fail<InputError>("run tools/bench/compare_tier.py instead");
  KeepFreedMemory();
  const std::unique_ptr<RowService> service = OpenStore(Fields(arguments[0]));
  for (const char* step : arguments.subspan(1)) {
    fmt::print("{}", ToJson(TakeStep(*service, Fields(step))));
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace rowhouse

int main(int argc, char** argv) try {
  rowhouse::TakeSteps({argv + 1, argv + argc});
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
