#include "tools/bench/sparse_workload.h"

#include <algorithm>
#include <cmath>

#include "ps/base/fail.h"
#include "ps/base/floats.h"
#include "ps/base/interrupt.h"
#include "tools/bench/meter.h"

namespace rowhouse {
namespace {

// Follows the first few keys of the first batch through all their pushes.
class Audit {
 public:
  void Count(std::span<const Key> batch) {
    constexpr size_t kKeys = 8;
    if (keys_.empty()) {
      for (const Key key : batch.first(std::min(kKeys, batch.size()))) keys_.push_back(key);
      sums_.resize(keys_.size());
    }
    for (size_t i = 0; i < keys_.size(); ++i) sums_[i] += batch[i] == keys_[i] ? kBenchStep : 0;
  }

  void Check(RowService& service, uint32_t dim) const {
    Floats row(dim);
    for (size_t i = 0; i < keys_.size(); ++i) {
      service.Pull({&keys_[i], 1}, row);
      CheckPulled(row, sums_[i], service.rounds());
    }
  }

 private:
  std::vector<Key> keys_;
  std::vector<float> sums_;
};

// Makes every row, as zeros. Returns the growth of the server's resident memory for each.
double Fill(RowService& service, const SparseWork& work) {
  constexpr uint64_t kFloatsAtOnce = 1 << 16;
  const uint64_t most = 1 + kFloatsAtOnce / (work.dim + 2);
  const Floats zeros(most * work.dim, 0);
  std::vector<Key> keys;
  const auto before = static_cast<double>(ResidentBytes(service.server()));
  for (uint64_t rank = 0; rank < work.keys; keys.clear()) {
    ThrowIfInterrupted();
    while (rank < work.keys && keys.size() < most) keys.push_back(KeyOfRank(rank++));
    service.Assign(keys, {zeros.data(), keys.size() * work.dim});
  }
  const auto after = static_cast<double>(ResidentBytes(service.server()));
  return (after - before) / static_cast<double>(work.keys);
}

// Makes each request through `make`, which is given a function to call.
template <typename Wrapper>
Usage PullAndPush(RowService& service, const SparseWork& work, const Wrapper& make) {
  KeyStream stream(work.keys, work.batch, work.distribution);
  Floats rows(size_t{work.batch} * work.dim);
  Audit audit;
  const Usage usage = Repeat(service.server(), work.seconds, [&] {
    const std::span<const Key> keys = stream.Next();
    make([&] { service.Pull(keys, rows); });
    make([&] { service.Push(keys, rows); });
    audit.Count(keys);
  });
  audit.Check(service, work.dim);
  return usage;
}

}  // namespace

Figures MeasureThroughput(RowService& service, const SparseWork& work) {
  const double bytes_per_row = Fill(service, work);
  const Usage usage = PullAndPush(service, work, [](const auto& request) { request(); });
  const double keys = usage.rounds * work.batch;
  return {{"keys_per_cpu_second", keys / usage.cpu_seconds()},
          {"keys_per_second", keys / usage.seconds},
          {"server_bytes_per_row", bytes_per_row},
          {"server_cpu_share", usage.server_cpu_seconds / usage.cpu_seconds()}};
}

Figures MeasureLatency(RowService& service, const SparseWork& work) {
  Fill(service, work);
  std::vector<Duration> waits;
  PullAndPush(service, work, [&](const auto& request) {
    const Time start = SystemClock().Now();
    request();
    waits.push_back(SystemClock().Now() - start);
  });
  return LatencyFigures(std::move(waits));
}

void CheckPulled(std::span<const float> values, float expected, bool rounded) {
  // A long sum that is rounded at random to bf16 strays by about 5%.
  const float tolerance = rounded ? expected / 2 : 0;
  for (const float value : values) {
    if (std::abs(value - expected) <= tolerance) continue;
    Fail("the server holds {} where the benchmark's pushes add up to {}", value, expected);
  }
}

}  // namespace rowhouse
