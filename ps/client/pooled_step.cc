#include "ps/client/pooled_step.h"

#include <algorithm>
#include <unordered_map>

#include "ps/client/pooling.h"
#include "ps/table/checks.h"
#include "ps/table/vector_math.h"

namespace rowhouse {
namespace {

// The pushes or pulls of each table, in the order in which the tables first come.
template <typename Use>
std::vector<std::vector<const Use*>> ByTable(const std::vector<Use>& uses) {
  std::unordered_map<const TableSpec*, size_t> places;
  std::vector<std::vector<const Use*>> tables;
  for (const Use& use : uses) {
    const auto [place, is_new] = places.try_emplace(&use.table.spec(), tables.size());
    (is_new ? tables.emplace_back() : tables[place->second]).push_back(&use);
  }
  return tables;
}

}  // namespace

std::shared_ptr<const DistinctKeys> StepMemory::Number(const TableSpec& table,
                                                       DistinctKeys::Lists lists) {
  // Enough for a batch that is fetched ahead.
  constexpr size_t kBatches = 2;
  std::vector<std::shared_ptr<DistinctKeys>>& recent = recent_[&table];
  for (const auto& keys : recent) {
    if (keys->AreOf(lists)) return keys;
  }
  std::shared_ptr<DistinctKeys> keys;
  if (recent.size() == kBatches) {
    keys = std::move(recent.front());
    recent.erase(recent.begin());
  }
  if (keys.use_count() != 1) keys = std::make_shared<DistinctKeys>();
  keys->Number(lists, scratch_);
  return recent.emplace_back(std::move(keys));
}

Floats StepMemory::Borrow(size_t size) {
  Floats floats;
  if (!spares_.empty()) {
    floats = std::move(spares_.back());
    spares_.pop_back();
  }
  floats.clear();
  floats.resize(size);
  return floats;
}

void StepMemory::GiveBack(Floats floats) {
  constexpr size_t kMostSpares = 256;
  constexpr size_t kMostFloats = 1 << 24;
  if (spares_.size() < kMostSpares && floats.capacity() <= kMostFloats)
    spares_.push_back(std::move(floats));
}

PooledStep::PooledStep(const Step& step, StepMemory& memory) : memory_(memory) {
  for (const Step::Push& push : step.pushes)
    CheckBags(push.table.spec(), push.bags, push.gradients.size());
  for (const Step::Pull& pull : step.pulls)
    CheckBags(pull.table.spec(), pull.bags, pull.values.size());
  for (const auto& pushes : ByTable(step.pushes)) AddPushes(pushes);
  for (const auto& pulls : ByTable(step.pulls)) AddPulls(pulls);
  if (!step.group) return;
  exchange_.rendezvous = {.group = step.group->name,
                          .size = step.group->size,
                          .member = step.group->member,
                          .weight = 1};
}

// Last first, so that the next step's tables get the arrays that have their size.
PooledStep::~PooledStep() {
  for (; !rows_.empty(); rows_.pop_back()) memory_.GiveBack(std::move(rows_.back()));
}

std::span<float> PooledStep::NewRows(size_t floats) {
  return rows_.emplace_back(memory_.Borrow(floats));
}

template <typename Use>
const DistinctKeys& PooledStep::Number(std::span<const Use* const> uses) {
  const TableSpec& table = uses[0]->table.spec();
  std::vector<std::span<const Key>> lists;
  size_t count = 0;
  for (const Use* use : uses) count += lists.emplace_back(use->bags.keys).size();
  CheckKeyCount(table, count);
  return *keys_.emplace_back(memory_.Number(table, lists));
}

void PooledStep::AddPushes(std::span<const Step::Push* const> pushes) {
  const TableSpec& table = pushes[0]->table.spec();
  const bool dense = table.kind == TableKind::kDense;
  if (dense && pushes.size() == 1)
    return exchange_.pushes.push_back({&table, {}, pushes[0]->gradients});
  const DistinctKeys& keys = Number(pushes);
  const std::span<float> sums = NewRows(RowsOf(table, keys.keys()) * table.width);
  std::ranges::fill(sums, 0.0F);
  const uint32_t* indices = keys.indices().data();
  for (const Step::Push* push : pushes) {
    if (dense) Accumulate(1, push->gradients, sums.data());
    SumGradients(push->bags, indices, table.width, push->gradients.data(), sums.data());
    indices += push->bags.keys.size();
  }
  exchange_.pushes.push_back({&table, keys.keys(), sums});
}

void PooledStep::AddPulls(std::span<const Step::Pull* const> pulls) {
  const TableSpec& table = pulls[0]->table.spec();
  if (table.kind == TableKind::kDense) {
    for (const Step::Pull* pull : pulls) exchange_.pulls.push_back({&table, {}, pull->values});
    return;
  }
  const DistinctKeys& keys = Number(pulls);
  const std::span<float> rows = NewRows(keys.keys().size() * table.width);
  const uint32_t* indices = keys.indices().data();
  for (const Step::Pull* pull : pulls) {
    lookups_.push_back({&table, pull->bags, pull->values, indices, rows.data()});
    indices += pull->bags.keys.size();
  }
  exchange_.pulls.push_back({&table, keys.keys(), rows});
}

void PooledStep::Finish() const {
  for (const Lookup& lookup : lookups_)
    PoolRows(lookup.bags, lookup.indices, lookup.table->width, lookup.rows, lookup.values.data());
}

}  // namespace rowhouse
