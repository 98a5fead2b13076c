#include "ps/table/sparse_table.h"

#include <algorithm>
#include <array>

#include "ps/base/fail.h"
#include "ps/table/key_set.h"
#include "ps/table/partition.h"
#include "ps/table/prefetch.h"
#include "ps/table/vector_math.h"

namespace rowhouse {
namespace {

// Reads take keys in runs whose row addresses fit on the stack.
constexpr size_t kRun = 1024;

template <typename Visitor>
void ForEachRun(size_t begin, size_t end, const Visitor& visit) {
  for (; begin < end; begin += kRun) visit(begin, std::min(kRun, end - begin));
}

// Sets addresses[i] to the record found[i], or to null.
void Locate(const KeyedRows& rows, std::span<const RowId> found, const float** addresses) {
  for (size_t i = 0; i < found.size(); ++i)
    addresses[i] = found[i] == kNoRow ? nullptr : rows[found[i]];
}

// Brings what `holder` has for the keys without a row into the cache, all at once.
void PrefetchAbsent(const KeyedRows& holder, std::span<const Key> keys, const RowId* found) {
  std::array<Key, kRun> absent;
  size_t size = 0;
  for (size_t i = 0; i < keys.size(); ++i) {
    absent[size] = keys[i];
    size += found[i] == kNoRow ? 1 : 0;
  }
  std::array<RowId, kRun> held;
  holder.Find({absent.data(), size}, held.data());
  for (const RowId row : std::span(held).first(size)) {
    if (row != kNoRow) PrefetchLine(holder[row], 0);
  }
}

size_t StampCount(const Retention& retention) {
  return (retention.max_age != 0 ? 1 : 0) + (retention.evict_when_full ? 1 : 0);
}

}  // namespace

SparseTable::SparseTable(const TableSpec& spec, Workers& workers, Tier* tier)
    : Table(spec),
      workers_(workers),
      tier_(tier),
      rows_(WeightFloats(spec) + StateFloats(spec), StampCount(spec.retention)),
      admission_counts_(1, StampCount(spec.retention)),
      first_value_(spec.width) {
  if (tier != nullptr) {
    for (KeyedRows* holder : {&rows_, &admission_counts_}) holder->Attach(*tier, spec.name);
  }
  // Two rows of one stamp in each partition.
  const uint64_t least =
      (rows_.row_bytes() + KeyIndex::kMostBytesForAKey + sizeof(uint32_t)) * kPartitions * 2;
  if (spec.retention.memory_budget == 0 || spec.retention.memory_budget >= least) return;
  Fail<InputError>("table {}: retention.memory_budget is {}; for these rows it must be {} or more",
                   Quote(spec.name), spec.retention.memory_budget, least);
}

void SparseTable::ReadAbsent(Key key, float* values) const {
  if (spec().retention.admit_after > 1) {
    std::fill_n(values, spec().width, 0.0F);
    return;
  }
  WriteFirstValue(key, values);
  RoundTo(spec().precision, {values, spec().width});
}

void SparseTable::ReadRun(std::span<const Key> keys, const RowId* found, float* values) const {
  std::array<const float*, kRun> addresses;
  Locate(rows_, {found, keys.size()}, addresses.data());
  GatherRows(spec().precision, {addresses.data(), keys.size()}, spec().width, values);
  for (size_t i = 0; i < keys.size(); ++i) {
    if (addresses[i] == nullptr) ReadAbsent(keys[i], values + i * spec().width);
  }
}

void SparseTable::Read(const Selection& rows, float* values) const {
  const size_t size = rows.keys.size();
  RowId* sought = tier_ == nullptr ? recent_.Remember(rows.keys, rows_.removals()) : nullptr;
  const RowId* found = tier_ == nullptr ? sought : Load(rows.keys, /*for_push=*/false);
  workers_.Run(size * spec().width, [&](Share share) {
    ForEachRun(share.Begin(size), share.End(size), [&](size_t first, size_t count) {
      if (sought != nullptr) rows_.Find(rows.keys.subspan(first, count), sought + first);
      ReadRun(rows.keys.subspan(first, count), found + first, values + first * spec().width);
    });
  });
}

TableView SparseTable::View(const Selection& rows, ViewScratch& scratch) const {
  const size_t width = spec().width;
  const size_t size = rows.keys.size();
  if (tier_ != nullptr) {  // Any later call may evict the rows.
    const TableView view = scratch.HoldRows(size, width);
    Read(rows, scratch.values.data());
    return view;
  }
  if (spec().precision != Precision::kFloat32) {
    const TableView view = scratch.HoldRows(size, width);
    ForEachRun(0, size, [&](size_t first, size_t count) {
      std::array<RowId, kRun> found;
      rows_.Find(rows.keys.subspan(first, count), found.data());
      ReadRun(rows.keys.subspan(first, count), found.data(), &scratch.values[first * width]);
    });
    return view;
  }
  scratch.rows.resize(size);
  ForEachRun(0, size, [&](size_t first, size_t count) {
    std::array<RowId, kRun> found;
    rows_.Find(rows.keys.subspan(first, count), found.data());
    Locate(rows_, {found.data(), count}, &scratch.rows[first]);
  });
  scratch.values.resize(std::count(scratch.rows.begin(), scratch.rows.end(), nullptr) * width);
  float* spare = scratch.values.data();
  for (size_t i = 0; i < size; ++i) {
    if (scratch.rows[i] != nullptr) continue;
    ReadAbsent(rows.keys[i], spare);
    scratch.rows[i] = std::exchange(spare, spare + width);
  }
  return {.rows = scratch.rows};
}

// A null record leaves its room as it is. `states` may be null.
void SparseTable::CopyOut(std::span<const float* const> records, float* values,
                          float* states) const {
  GatherRows(spec().precision, records, spec().width, values);
  const size_t state_floats = StateFloats(spec());
  for (size_t i = 0; states != nullptr && i < records.size(); ++i) {
    if (records[i] != nullptr)
      std::copy_n(records[i] + WeightFloats(spec()), state_floats, states + i * state_floats);
  }
}

void SparseTable::Get(const Selection& rows, const RowOutput& output) const {
  const size_t width = spec().width;
  const size_t state_floats = StateFloats(spec());
  if (tier_ != nullptr) Load(rows.keys, /*for_push=*/false);
  std::fill_n(output.values, rows.size() * width, 0.0F);
  if (output.states != nullptr) std::fill_n(output.states, rows.size() * state_floats, 0.0F);
  ForEachRun(0, rows.size(), [&](size_t first, size_t count) {
    std::array<RowId, kRun> found;
    std::array<const float*, kRun> addresses;
    rows_.Find(rows.keys.subspan(first, count), found.data());
    Locate(rows_, {found.data(), count}, addresses.data());
    CopyOut({addresses.data(), count}, output.values + first * width,
            output.states != nullptr ? output.states + first * state_floats : nullptr);
    for (size_t i = 0; output.found != nullptr && i < count; ++i)
      output.found[first + i] = found[i] != kNoRow ? 1 : 0;
  });
}

// It follows Apply, which has told the journal of these rows and listed them in `targets_`.
void SparseTable::SetStates(const Selection& rows, const float* states) {
  const size_t state_floats = StateFloats(spec());
  for (const RowTarget& target : targets_)
    std::copy_n(states + target.values_row * state_floats, state_floats,
                target.row + WeightFloats(spec()));
  if (sink() != nullptr) TellOfPush(rows.keys);
}

void SparseTable::Erase(std::span<const Key> keys) {
  if (keys.empty()) return;
  if (tier_ != nullptr) Load(keys, /*for_push=*/true);
  TellOfErasures();
  for (KeyedRows* holder : {&rows_, &admission_counts_}) {
    for (const Key key : keys) {
      if (holder->Find(key) != kNoRow) holder->Erase(key);
      if (tier_ != nullptr) holder->cold()->Purge(key);
    }
  }
  // Even if no key had a row: one that was evicted may still lie in an earlier layer.
  rows_.journal().ForgetChanges();
  if (sink() == nullptr) return;
  for (std::vector<Key>& erased : erased_) erased.clear();
  TellOfKeys({.table = id(), .erased = true, .purges = true}, keys, *sink());
}

void SparseTable::FindShared(std::span<const Key> keys, RowId* found) const {
  workers_.Run(keys.size() * spec().width, [&](Share share) {
    const size_t first = share.Begin(keys.size());
    rows_.Find(keys.subspan(first, share.End(keys.size()) - first), found + first);
  });
}

void SparseTable::FindPushed(std::span<const Key> keys) {
  const RowId* known =
      tier_ != nullptr ? Load(keys, /*for_push=*/true) : recent_.Recall(keys, rows_.removals());
  if (known != nullptr) return found_.assign(known, known + keys.size());
  found_.resize(keys.size());
  FindShared(keys, found_.data());
}

bool SparseTable::Find(std::span<const Key> keys, std::vector<RowId>& found) const {
  found.resize(keys.size());
  rows_.Find(keys, found.data());
  return std::ranges::find(found, kNoRow) == found.end();
}

void SparseTable::ResolveRows(std::span<const Key> keys, std::span<const RowId> found,
                              Action action, std::vector<RowTarget>& targets) {
  // Where keys await admission, many have no row, and each is looked for in both indexes.
  const bool prefetches = admission_counts_.size() > 0;
  targets.resize(keys.size());
  size_t admitted = 0;
  try {
    for (uint32_t i = 0; i < keys.size(); ++i) {
      if (prefetches && i % kRun == 0) {
        for (const KeyedRows* holder : {&rows_, &admission_counts_})
          PrefetchAbsent(*holder, keys.subspan(i, std::min(kRun, keys.size() - i)), &found[i]);
      }
      const RowId row = found[i] != kNoRow ? found[i] : Admit(keys[i], action);
      if (row == kNoRow) continue;
      Stamp(rows_, row);
      targets[admitted++] = {rows_[row], i, static_cast<uint32_t>(keys[i] ^ (keys[i] >> 32))};
    }
  } catch (const AddressSpaceFull&) {
    Recount();
    FailForAddressSpace(spec());
  }
  targets.resize(admitted);
  Recount();
}

inline void SparseTable::Stamp(const KeyedRows& holder, RowId row) const {
  if (holder.stamp_count() == 0) return;
  const std::array<uint32_t, 2> now = StampsAt(spec().retention, clock());
  const std::span<uint32_t> stamps = holder.stamps(row);
  stamps.back() = now.back();
  stamps.front() = now.front();
}

void SparseTable::Apply(const Selection& rows, const float* values, Action action) {
  FindPushed(rows.keys);
  CheckBudget(rows.keys);
  rows_.journal().WillChange(rows.keys, found_.data());
  if (tier_ != nullptr) rows_.NoteUse(found_, kPushed);
  try {
    ResolveRows(rows.keys, found_, action, targets_);
  } catch (const Error&) {
    if (sink() != nullptr) TellOfPush(rows.keys);  // Some rows may have been made.
    throw;
  }
  const Update update(spec(), action, step(), rate());
  workers_.Run(rows.keys.size() * spec().width,
               [&](Share share) { UpdateShare(update, values, share); });
  if (sink() != nullptr) TellOfPush(rows.keys);
}

// A row belongs to one share, so a key that comes twice is updated in order.
void SparseTable::UpdateShare(const Update& update, const float* values, Share share) const {
  if (share.count == 1) return UpdateRows(update, targets_, values);
  std::array<RowTarget, kRun> own;
  ForEachRun(0, targets_.size(), [&](size_t first, size_t count) {
    size_t size = 0;
    for (const RowTarget& target : std::span(targets_).subspan(first, count)) {
      own[size] = target;
      size += Scale(target.salt * kGoldenGamma, share.count) == share.index ? 1 : 0;
    }
    UpdateRows(update, {own.data(), size}, values);
  });
}

// The row of a key that had none when the push began, or kNoRow if the push is only counted.
RowId SparseTable::Admit(Key key, Action action) {
  if (const RowId made_since = rows_.Find(key); made_since != kNoRow) {
    rows_.journal().WillChange(key, made_since);
    return made_since;
  }
  RowId seen = admission_counts_.size() > 0 ? admission_counts_.Find(key) : kNoRow;
  if (action == Action::kOptimize && spec().retention.admit_after > 1) {
    if (seen == kNoRow) seen = admission_counts_.Add(key);
    admission_counts_.journal().WillChange(key, seen);
    if (tier_ != nullptr) admission_counts_.NoteUse({&seen, 1}, kPushed);
    Stamp(admission_counts_, seen);
    if (++*admission_counts_[seen] < static_cast<float>(spec().retention.admit_after))
      return kNoRow;
  }
  if (seen != kNoRow) admission_counts_.Erase(key);

  const RowId row = rows_.Add(key);
  if (spec().precision == Precision::kFloat32) {
    WriteFirstValue(key, rows_[row]);
  } else {
    WriteFirstValue(key, first_value_.data());
    Narrow(spec().precision, first_value_, reinterpret_cast<uint16_t*>(rows_[row]));
  }
  return row;
}

// Charges each new key for a row, even one that will only be counted.
void SparseTable::CheckBudget(std::span<const Key> keys) const {
  const Retention& retention = spec().retention;
  if (retention.memory_budget == 0 || retention.evict_when_full) return;
  KeySet fresh;
  fresh.Reset(std::count(found_.begin(), found_.end(), kNoRow));
  for (size_t i = 0; i < keys.size(); ++i) {
    if (found_[i] == kNoRow) fresh.Add(keys[i]);
  }
  std::array<uint64_t, kPartitions> added{};
  for (const Key key : fresh.keys()) {
    const uint32_t partition = PartitionOf(key);
    added[partition] += rows_.cost();
    if (residence_.Cost(partition) + added[partition] <= PartitionBudget(retention)) continue;
    Fail(
        "table {} is full: key {} does not fit its memory_budget of {} bytes; raise that, or set "
        "evict_when_full",
        Quote(spec().name), key, retention.memory_budget);
  }
}

uint64_t SparseTable::NewRows(const Selection& rows) const {
  const auto absent = [this](Key key) { return rows_.Find(key) == kNoRow; };
  const uint64_t count = std::count_if(rows.keys.begin(), rows.keys.end(), absent);
  return count - std::min(count, rows_.spare());
}

void SparseTable::BeforeStepEnds() {
  const uint32_t max_age = spec().retention.max_age;
  if (max_age != 0) EvictByAge(residence_, max_age, step());
  Trim();
}

void SparseTable::Trim() {
  if (spec().retention.evict_when_full)
    EvictByBudget(residence_, PartitionBudget(spec().retention), clock().pushes);
  TellOfErasures();
}

}  // namespace rowhouse
