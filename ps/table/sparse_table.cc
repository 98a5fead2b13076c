#include "ps/table/sparse_table.h"

#include <algorithm>
#include <array>

#include "ps/table/partition.h"
#include "ps/table/prefetch.h"
#include "ps/table/update.h"

namespace rowhouse {
namespace {

// Keys are taken in runs whose hashes and row addresses fit on the stack.
constexpr size_t kRun = 1024;

std::span<const Key> RunAt(std::span<const Key> keys, size_t first) {
  return keys.subspan(first, std::min(kRun, keys.size() - first));
}

}  // namespace

SparseTable::SparseTable(const TableSpec& spec)
    : Table(spec), partitions_(kPartitions), pool_(spec.width + StateWidth(spec)) {}

template <typename Row>
void SparseTable::Find(std::span<const Key> keys, Row* rows) const {
  std::array<uint64_t, kRun> hashes;
  for (size_t i = 0; i < keys.size() + kPrefetchAhead; ++i) {
    if (i < keys.size()) {
      hashes[i] = Mix(keys[i]);
      partitions_[PartitionOfHash(hashes[i])].Prefetch(hashes[i]);
    }
    if (i < kPrefetchAhead) continue;
    const size_t due = i - kPrefetchAhead;
    const RowId row = partitions_[PartitionOfHash(hashes[due])].Find(keys[due], hashes[due]);
    rows[due] = row == kNoRow ? nullptr : pool_[row];
  }
}

float* SparseTable::FindOrAdd(Key key) {
  const uint64_t hash = Mix(key);
  KeyIndex& index = partitions_[PartitionOfHash(hash)];
  RowId row = index.Find(key, hash);
  if (row == kNoRow) {
    row = pool_.Add();
    WriteFirstValue(key, pool_[row]);
    index_bytes_ -= index.bytes();
    index.Insert(key, hash, row);
    index_bytes_ += index.bytes();
  }
  return pool_[row];
}

void SparseTable::Read(const Selection& rows, float* values) const {
  const size_t width = spec().width;
  std::array<const float*, kRun> found;
  for (size_t first = 0; first < rows.keys.size(); first += kRun) {
    const std::span<const Key> keys = RunAt(rows.keys, first);
    Find(keys, found.data());
    for (size_t i = 0; i < keys.size(); ++i, values += width) {
      const size_t ahead = i + kPrefetchAhead;
      if (ahead < keys.size() && found[ahead] != nullptr) PrefetchRow(found[ahead], width);
      if (found[i] != nullptr) {
        std::copy_n(found[i], width, values);
      } else {
        WriteFirstValue(keys[i], values);
      }
    }
  }
}

TableView SparseTable::View(const Selection& rows, ViewScratch& scratch) const {
  const size_t width = spec().width;
  scratch.rows.resize(rows.keys.size());
  for (size_t first = 0; first < rows.keys.size(); first += kRun) {
    Find(RunAt(rows.keys, first), scratch.rows.data() + first);
  }
  scratch.values.resize(std::count(scratch.rows.begin(), scratch.rows.end(), nullptr) * width);
  float* spare = scratch.values.data();
  for (size_t i = 0; i < rows.keys.size(); ++i) {
    if (scratch.rows[i] != nullptr) continue;
    WriteFirstValue(rows.keys[i], spare);
    scratch.rows[i] = std::exchange(spare, spare + width);
  }
  return {.rows = scratch.rows};
}

void SparseTable::Apply(const Selection& rows, const float* values, Action action) {
  const Update update(spec(), action);
  std::array<float*, kRun> found;
  for (size_t first = 0; first < rows.keys.size(); first += kRun) {
    const std::span<const Key> keys = RunAt(rows.keys, first);
    Find(keys, found.data());
    for (size_t i = 0; i < keys.size(); ++i) {
      if (found[i] == nullptr) found[i] = FindOrAdd(keys[i]);
    }
    UpdateRows(update, {found.data(), keys.size()}, values + first * update.width);
  }
}

}  // namespace rowhouse
