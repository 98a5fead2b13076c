#include "ps/disk/cold_store.h"

#include <glog/logging.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <string>
#include <utility>

#include "ps/base/fail.h"
#include "ps/disk/damage.h"
#include "ps/table/prefetch.h"

namespace rowhouse {
namespace {

// So many entries may be merged for each one written. An entry is merged 4 to 8 times in its life,
// so merges never fall behind.
constexpr int64_t kMergedForOneWritten = 14;

// With `weighs_erasures` each erasure counts twice, since merging it also frees a record.
uint64_t EntriesOf(std::span<const SortedRun> runs, bool weighs_erasures = false) {
  uint64_t entries = 0;
  for (const FileSlice& slice : SlicesOf(runs))
    entries += slice.file->facts().entries + (weighs_erasures ? slice.file->facts().erasures : 0);
  return entries;
}

}  // namespace

std::shared_ptr<const Version> ColdStore::version() const {
  const std::lock_guard lock(mutex_);
  return version_;
}

void ColdStore::NoteDamage(const std::string& damage) {
  const std::lock_guard lock(mutex_);
  damage_ = damage;
}

void ColdStore::CheckWhole() const {
  const std::lock_guard lock(mutex_);
  if (!damage_.empty()) throw Error(damage_);
}

void ColdStore::Publish() {
  std::shared_ptr<const Version> other = std::make_shared<Version>(runs_);
  const std::lock_guard lock(mutex_);
  version_.swap(other);
}

// A look-up asks the filters of all runs, so small ones get more bits, which cost little (Dayan et
// al., 2017). At the budget all get fewer, and more look-ups read a page in vain.
double ColdStore::BitsForAKey(uint64_t run_entries, uint64_t all_entries) const {
  // The oldest files were given their share when there were fewer entries.
  constexpr double kBitsOfAByteToGive = 5;
  const double share =
      kBitsOfAByteToGive * static_cast<double>(commons_->index_budget) /
      static_cast<double>(std::max<uint64_t>({commons_->entries, run_entries, all_entries, 1}));
  return std::min(share, 10.0) * (16 * run_entries < all_entries  ? 1.8
                                  : 2 * run_entries < all_entries ? 1.4
                                                                  : 1);
}

PageFileWriter ColdStore::NewFile(uint64_t run_entries) const {
  return {commons_, layout_, BitsForAKey(run_entries, EntriesOf(runs_))};
}

void ColdStore::CheckWanted() const {
  if (abandoned_) Fail("the table is gone");
}

void ColdStore::Write(const WriteBuffer& buffer) {
  PayDebt();
  PageFileWriter file = NewFile(buffer.size());
  for (uint32_t partition = 0; partition < kPartitions; ++partition) {
    CheckWanted();
    const std::vector<WriteBuffer::Entry> entries = buffer.Sorted(partition);
    const RowPrefetcher prefetcher(entries.size(), layout_.record_bytes(),
                                   [&](size_t i) { return entries[i].record; });
    for (size_t i = 0; i < entries.size(); ++i) {
      prefetcher.Reached(i);
      file.Add(KeyIndex::KeyOfRank(entries[i].rank), entries[i].record);
    }
  }
  runs_.push_back({{file.Finish()}});
  Publish();
  debt_ += kMergedForOneWritten * static_cast<int64_t>(buffer.size());
}

std::optional<size_t> ColdStore::FirstRunToMerge() const {
  const std::span<const SortedRun> runs = runs_;
  if (merges_.empty() && runs.size() > 1 &&
      2 * EntriesOf(runs.subspan(1), /*weighs_erasures=*/true) > EntriesOf(runs.first(1)))
    return 0;
  // The most of the newest runs that together are nearly four times their largest.
  std::optional<size_t> first;
  uint64_t sum = 0;
  uint64_t largest = 0;
  for (size_t i = runs.size(); i > (merges_.empty() ? 0 : merges_.back().output + 1); --i) {
    const uint64_t entries = EntriesOf(runs.subspan(i - 1, 1));
    sum += entries;
    largest = std::max(largest, entries);
    if (2 * sum > 7 * largest) first = i - 1;
  }
  return first;
}

void ColdStore::BeginMerge(size_t first) {
  merges_.push_back({first, runs_.size(), 0, EntriesOf(std::span(runs_).subspan(first))});
  runs_.emplace_back();
}

void ColdStore::MergeOneFile() {
  Merge& merge = merges_.back();
  const std::span<SortedRun> inputs =
      std::span(runs_).subspan(merge.first, merge.output - merge.first);
  const uint64_t file_bytes = std::clamp<uint64_t>(version()->bytes() / 16, 512 << 10, 256 << 20);
  PageFileWriter file = NewFile(merge.entries);
  uint32_t end = merge.partition;
  int64_t passed = 0;
  Merger at(SlicesOf(inputs), PositionAt(end), PositionAt(kPartitions));
  for (; end < kPartitions && (file.bytes() < file_bytes || at.done()); ++end) {
    CheckWanted();
    for (; !at.done() && PartitionAt(at.position()) == end; at.Next(), ++passed) {
      // An erasure is needed only while there is an older run.
      if (at.record() != nullptr || merge.first > 0) file.Add(at.key(), at.record());
    }
  }
  if (std::shared_ptr<const PageFile> written = file.Finish())
    runs_[merge.output].push_back({std::move(written), merge.partition, end});
  for (SortedRun& run : inputs) {
    for (FileSlice& slice : run) slice.first = std::max(slice.first, end);
    std::erase_if(run, [](const FileSlice& slice) { return slice.first >= slice.end; });
  }
  debt_ -= passed;
  merge.partition = end;
  if (end == kPartitions) {
    const size_t empty = inputs.size() + (runs_[merge.output].empty() ? 1 : 0);
    const auto first = runs_.begin() + static_cast<ptrdiff_t>(merge.first);
    runs_.erase(first, first + static_cast<ptrdiff_t>(empty));
    merges_.pop_back();
  }
  Publish();
}

void ColdStore::PayDebt() {
  while (debt_ > 0) {
    if (const std::optional<size_t> first = FirstRunToMerge()) BeginMerge(*first);
    if (merges_.empty()) break;
    MergeOneFile();
  }
  debt_ = std::min<int64_t>(debt_, 0);
}

void ColdStore::Compact() noexcept {
  try {
    if (const auto damage = DamageMetBy([this] { PayDebt(); })) NoteDamage(*damage);
  } catch (const std::exception& error) {
    VLOG(1) << error.what();
  }
}

// The first entry of each key that is seen is its newest, and stays.
FileSlice ColdStore::WithoutReplaced(const FileSlice& slice, const KeySet& keys,
                                     std::vector<bool>& seen) const {
  PageFileWriter file = NewFile(slice.file->facts().entries);
  for (Merger at({&slice, 1}, 0, PositionAt(kPartitions)); !at.done(); at.Next()) {
    const std::optional<uint32_t> purged = keys.Find(at.key());
    if (!purged || !seen[*purged]) file.Add(at.key(), at.record());
    if (purged) seen[*purged] = true;
  }
  return {file.Finish(), slice.first, slice.end};
}

void ColdStore::Purge(const KeySet* keys) {
  if (keys == nullptr) {
    while (!merges_.empty()) MergeOneFile();
    for (BeginMerge(0); !merges_.empty();) MergeOneFile();
    debt_ = 0;
    return;
  }
  std::vector<bool> seen(keys->size());
  for (auto& run : std::views::reverse(runs_)) {
    for (size_t i = run.size(); i-- > 0;) {
      CheckWanted();
      FileSlice& slice = run[i];
      if (std::ranges::none_of(
              keys->keys(), [&](Key key) { return slice.file->index()->MayHave(PositionOf(key)); }))
        continue;
      slice = WithoutReplaced(slice, *keys, seen);
      if (slice.file == nullptr) run.erase(run.begin() + static_cast<ptrdiff_t>(i));
      Publish();
    }
  }
}

void ColdStore::Adopt(std::span<const ColdFile> files) {
  std::map<uint64_t, uint64_t> entries_of_run;
  uint64_t all_entries = 0;
  for (const ColdFile& file : files) {
    entries_of_run[file.run] += file.facts.entries;
    all_entries += file.facts.entries;
  }
  for (size_t i = 0; i < files.size(); ++i) {
    const ColdFile& file = files[i];
    if (i == 0 || file.run != files[i - 1].run) runs_.emplace_back();
    const Path own = commons_->folder->NewPath();
    FileSystem().Link(file.path, own);
    const std::optional<std::string> damage = DamageMetBy([&] {
      runs_.back().push_back(
          {std::make_shared<PageFile>(own, layout_, file.facts, commons_, std::nullopt,
                                      BitsForAKey(entries_of_run[file.run], all_entries)),
           file.first, file.end});
    });
    if (damage) Fail<DamageError>("{} is damaged", file.path.native());
  }
  Publish();
}

}  // namespace rowhouse
