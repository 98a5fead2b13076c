#include "ps/disk/version.h"

#include <algorithm>
#include <utility>

#include "ps/table/prefetch.h"

namespace rowhouse {

std::vector<FileSlice> SlicesOf(std::span<const SortedRun> runs) {
  std::vector<FileSlice> slices;
  for (const SortedRun& run : runs) slices.insert(slices.end(), run.begin(), run.end());
  return slices;
}

Version::Version(std::vector<SortedRun> runs) : runs_(std::move(runs)) {
  for (const auto& [file, first, end] : SlicesOf(runs_)) {
    bytes_ += file->facts().bytes;
    for (uint32_t partition = first; partition < end; ++partition)
      files_of_[partition].push_back(file.get());
  }
}

void Version::KeepLikely(std::vector<Key>& keys) const {
  constexpr size_t kKeysAhead = 6;
  size_t kept = 0;
  for (size_t i = 0; i < keys.size(); ++i) {
    const Position ahead = PositionOf(keys[std::min(i + kKeysAhead, keys.size() - 1)]);
    for (const PageFile* file : files_of_[PartitionAt(ahead)])
      PrefetchLine(file->index()->BlockOf(ahead), 0);
    const Position position = PositionOf(keys[i]);
    const auto may_have = [&](const PageFile* file) { return file->index()->MayHave(position); };
    if (std::ranges::any_of(files_of_[PartitionAt(position)], may_have)) keys[kept++] = keys[i];
  }
  keys.resize(kept);
}

// In each round a key reads a page of the newest file that may yet have it.
uint64_t Version::Get(std::span<const Key> keys, PageReader& reader, float* records,
                      uint8_t* found) const {
  struct Search {
    size_t key;
    size_t files_left;
  };
  std::fill_n(found, keys.size(), 0);
  std::vector<Search> searches(keys.size());
  for (size_t i = 0; i < keys.size(); ++i)
    searches[i] = {i, files_of_[PartitionOf(keys[i])].size()};
  uint64_t reads = 0;
  for (std::vector<PageReader::Page> pages; !searches.empty(); pages.clear()) {
    for (Search search : searches) {
      const Position position = PositionOf(keys[search.key]);
      while (search.files_left > 0) {
        const PageFile* file = files_of_[PartitionAt(position)][--search.files_left];
        if (!file->index()->MayHave(position)) continue;
        searches[pages.size()] = search;
        pages.push_back({file, file->index()->PageOf(position)});
        break;
      }
    }
    searches.resize(pages.size());
    reads += pages.size();
    reader.Read(pages, [&](size_t i, const char* page) {
      const PageLayout& layout = pages[i].file->layout();
      const std::span<const Key> held = layout.Keys(page);
      const size_t place = std::ranges::find(held, keys[searches[i].key]) - held.begin();
      if (place == held.size()) return;
      searches[i].files_left = 0;
      const float* record = layout.Record(page, place);
      if (record == nullptr) return;
      const size_t cells = layout.record_bytes() / sizeof(float);
      std::copy_n(record, cells, records + searches[i].key * cells);
      found[searches[i].key] = 1;
    });
  }
  return reads;
}

void Version::List(uint32_t partition, RankRange ranks, size_t most, ColdRecords& listed) const {
  listed.keys.clear();
  listed.cells.clear();
  listed.rest.reset();
  for (Merger at(SlicesOf(runs_), PositionAt(partition, ranks.first),
                 PositionAt(partition, ranks.last) + 1, 128 << 10);
       !at.done(); at.Next()) {
    if (at.record() == nullptr) continue;
    if (listed.keys.size() == most) {
      listed.rest = static_cast<uint64_t>(at.position());
      return;
    }
    listed.keys.push_back(at.key());
    listed.cells.resize(listed.cells.size() + listed.record_cells);
    std::copy_n(at.record(), listed.record_cells,
                listed.cells.end() - static_cast<ptrdiff_t>(listed.record_cells));
  }
}

}  // namespace rowhouse
