#include "tests/ps/snapshot/workload.h"

#include <algorithm>
#include <numeric>

#include "ps/base/bytes.h"
#include "ps/base/random.h"

namespace rowhouse {
namespace {

// A value depends only on its row, so it is the same on any number of shards.
void Push(Table& table, const Selection& rows, uint64_t seed) {
  std::vector<float> values(rows.size() * table.spec().width);
  table.Read(rows, values.data());
  for (size_t i = 0; i < rows.size(); ++i) {
    Random random(Mix(seed, rows.keys.empty() ? rows.range.first + i : rows.keys[i]));
    std::generate_n(&values[i * table.spec().width], table.spec().width,
                    [&] { return random.Around(1); });
  }
  table.Apply(rows, values.data(), Action::kOptimize);
  table.FinishStep();
}

void KeepOwn(std::vector<Key>& keys, ShardId shard) {
  std::erase_if(keys, [&](Key key) { return ShardOfKey(key, shard.count) != shard.index; });
}

}  // namespace

std::vector<TableSpec> Workload::Specs() const {
  const Initializer first{.spread = 1, .seed = seed};
  const auto sparse = [&](const char* name, OptimizerKind kind, Retention retention) {
    return TableSpec{name, TableKind::kSparse, 0, width, first, {kind}, {}, retention};
  };
  const uint64_t three_in_a_partition = uint64_t{kPartitions} * 3 * (width * sizeof(float) + 24);
  TableSpec halves = sparse("halves", OptimizerKind::kRowwiseAdagrad, {});
  halves.precision = Precision::kBfloat16;
  return {sparse("aging", OptimizerKind::kAdam, {.admit_after = 2, .max_age = 8}),
          {"dense", TableKind::kDense, keys, width, first, {OptimizerKind::kMomentum}},
          sparse("budget", OptimizerKind::kSgd,
                 {.memory_budget = three_in_a_partition, .evict_when_full = true}),
          halves};
}

void Workload::Step(TableSet& tables, uint64_t step, ShardId shard) const {
  std::vector<TableSpec> specs = Specs();
  specs.resize(std::min<uint64_t>(specs.size(), 2 + step));
  Random random(Mix(seed, step));
  for (const TableSpec& spec : specs) {
    const RowRange block = BlockOf(spec, shard);
    std::vector<Key> batch_keys(spec.kind == TableKind::kSparse ? batch : 0);
    for (Key& key : batch_keys) key = random.Below(1 + random.Below(keys));
    KeepOwn(batch_keys, shard);
    const uint64_t from = random.Below(keys);
    const uint64_t begin = std::max(from, block.first);
    const uint64_t end = std::min(from + batch, block.first + block.count);
    Push(tables.Declare(spec, block), {batch_keys, {begin, end - std::min(begin, end)}},
         random.Next());
  }
}

void Workload::Run(TableSet& tables, uint64_t from, uint64_t to, ShardId shard) const {
  for (uint64_t step = from; step < to; ++step) Step(tables, step, shard);
}

uint64_t Workload::Look(const TableSet& tables, ShardId shard) const {
  uint64_t hash = 0;
  for (const auto& [id, table] : tables.all()) {
    std::vector<Key> all(table->spec().kind == TableKind::kSparse ? keys : 0);
    std::iota(all.begin(), all.end(), 0);
    KeepOwn(all, shard);
    const Selection rows{all, BlockOf(table->spec(), shard)};
    std::vector<float> values(rows.size() * width);
    table->Read(rows, values.data());
    hash = Mix(Mix(hash, HashBytes(AsBytes(values))), Mix(table->step(), table->rows()));
  }
  return hash;
}

uint64_t Workload::Probe(TableSet& tables, ShardId shard) const {
  constexpr uint64_t kFarStep = 1'000'000;
  const uint64_t now = Look(tables, shard);
  Run(tables, kFarStep, kFarStep + 5, shard);
  return Mix(now, Look(tables, shard));
}

uint64_t Workload::Expected(uint64_t steps, ShardId shard) const {
  TableSet model(kNoLimit);
  Run(model, 0, steps, shard);
  return Probe(model, shard);
}

}  // namespace rowhouse
