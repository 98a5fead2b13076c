// Rowhouse's side of compare_embeddings.py, which writes the input and reads the figures.
//
//   embedding_bench step IDS OPTIMIZER [ENDPOINT PID tcp|shared]
//   embedding_bench search VECTORS BEST_KEYS
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "ps/base/disk.h"
#include "ps/base/fail.h"
#include "ps/base/floats.h"
#include "ps/base/random.h"
#include "ps/client/client.h"
#include "ps/table/spec_text.h"
#include "tools/bench/figures.h"
#include "tools/bench/meter.h"

namespace rowhouse {
namespace {

// As in compare_embeddings.py.
constexpr size_t kFeatures = 26;
constexpr size_t kStepIds = kFeatures * 2048;
constexpr size_t kStepRows = kFeatures * 40'000;
constexpr uint32_t kStepWidth = 16;
constexpr size_t kQueries = 100;
constexpr uint32_t kSearchWidth = 64;
constexpr double kSeconds = 1;

template <typename T>
std::vector<T> ReadArray(const Path& file) {
  const std::string bytes = ReadFile(file, SIZE_MAX / 2);
  std::vector<T> array(bytes.size() / sizeof(T));
  std::memcpy(array.data(), bytes.data(), array.size() * sizeof(T));
  return array;
}

std::vector<uint64_t> UpTo(size_t count) {
  std::vector<uint64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

// `server` is this process for an embedded client.
Figures MeasureSteps(Client client, pid_t server, const std::vector<Key>& ids,
                     const std::string& optimizer) {
  TableSpec spec = ToTableSpec({{"name", optimizer}, {"optimizer", optimizer}});
  spec.width = kStepWidth;
  spec.optimizer.rate = 0.05F;
  const TableHandle table = client.CreateTable(spec);
  // Every row exists, as in the peer's tables.
  client.Put(table, UpTo(kStepRows), Floats(kStepRows * kStepWidth, 0.01F)).Wait();

  const std::vector<uint64_t> offsets = UpTo(kStepIds);
  const size_t steps = ids.size() / kStepIds;
  const auto batch = [&](size_t step) {
    return Bags{std::span(ids).subspan(step % steps * kStepIds, kStepIds), offsets};
  };
  Floats pooled(kStepIds * kStepWidth);
  Floats gradients(pooled.size());
  Random random(1);
  std::ranges::generate(gradients, [&] { return random.Unit() - 0.5F; });
  const Usage usage = Repeat(server, kSeconds, [&] {
    for (size_t step = 0; step < steps; ++step)
      client
          .PushPull({.pushes = {{table, batch(step), gradients}},
                     .pulls = {{table, batch(step + 1), pooled}}})
          .Wait();
  });
  if (std::ranges::count(pooled, 0.01F) > kStepWidth) Fail("the steps did not change their rows");
  client.DropTable(spec.name);
  const double cpu_seconds = server == getpid() ? usage.client_cpu_seconds : usage.cpu_seconds();
  return {{"rate", usage.rounds * static_cast<double>(ids.size()) / cpu_seconds}};
}

// The queries come first, and then the rows, whose keys count from 0.
Figures MeasureSearch(std::span<const float> vectors, const Path& best_keys) {
  Client client = Client::Embedded();
  const TableHandle table = client.CreateTable({.name = "rows", .width = kSearchWidth});
  const std::span<const float> rows = vectors.subspan(kQueries * kSearchWidth);
  client.Put(table, UpTo(rows.size() / kSearchWidth), rows).Wait();
  std::vector<std::vector<ScoredKey>> best;
  const Usage usage = Repeat(getpid(), kSeconds, [&] {
    best = client.TopK(table, {vectors.first(kQueries * kSearchWidth)});
  });
  std::string lines;
  for (const std::vector<ScoredKey>& answer : best) {
    for (const ScoredKey& row : answer) lines += fmt::format("{}\n", row.key);
  }
  WriteFile(SystemDisk(), best_keys, lines);
  return {{"rate", usage.rounds * kQueries / usage.client_cpu_seconds}};
}

Figures Measure(const std::vector<std::string>& words) {
  if (words.size() == 3 && words[0] == "search")
    return MeasureSearch(ReadArray<float>(words[1]), words[2]);
  if (words.size() == 3 && words[0] == "step")
    return MeasureSteps(Client::Embedded(), getpid(), ReadArray<Key>(words[1]), words[2]);
  if (words.size() != 6 || words[0] != "step")
    Fail<InputError>("run tools/bench/compare_embeddings.py instead");
  return MeasureSteps(Client(words[3], {.shared_memory = words[5] == "shared"}),
                      std::stoi(words[4]), ReadArray<Key>(words[1]), words[2]);
}

}  // namespace
}  // namespace rowhouse

int main(int argc, char** argv) try {
  fmt::print("{}", rowhouse::ToJson(rowhouse::Measure({argv + 1, argv + argc})));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
