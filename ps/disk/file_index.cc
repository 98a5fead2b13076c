#include "ps/disk/file_index.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

namespace rowhouse {

// One bit in each word.
FileIndex::Block FileIndex::BitsOf(uint64_t rank) {
  const uint64_t hash = Mix(rank);
  Block bits;
  for (size_t i = 0; i < bits.size(); ++i) bits[i] = 1U << (hash >> 5 * i & 31);
  return bits;
}

void FileIndex::EndPartitionsBefore(uint32_t partition) {
  const size_t first = blocks_.size();
  const auto count = static_cast<size_t>(
      std::ceil(static_cast<double>(ranks_.size()) * bits_for_a_key_ / (8 * sizeof(Block))));
  blocks_.resize(first + count);
  for (const uint64_t rank : ranks_) {
    Block& block = blocks_[first + Scale(rank, count)];
    std::ranges::transform(block, BitsOf(rank), block.begin(), std::bit_or());
  }
  ranks_.clear();
  while (partition_ < partition) {
    pages_before_[++partition_] = first_ranks_.size();
    blocks_before_[partition_] = blocks_.size();
  }
}

void FileIndex::Add(Position position, bool starts_page) {
  if (PartitionAt(position) != partition_) EndPartitionsBefore(PartitionAt(position));
  ranks_.push_back(static_cast<uint64_t>(position));
  if (starts_page) first_ranks_.push_back(ranks_.back());
}

void FileIndex::Finish() {
  EndPartitionsBefore(kPartitions);
  filters_ = Pages(blocks_.size() * sizeof(Block), Pages::Use::kWholly);
  std::ranges::copy(std::exchange(blocks_, {}), filters_.as<Block>());
  ranks_.shrink_to_fit();
  first_ranks_.shrink_to_fit();
}

uint64_t FileIndex::PageOf(Position position) const {
  const uint32_t partition = PartitionAt(position);
  const auto after = std::upper_bound(first_ranks_.begin() + pages_before_[partition],
                                      first_ranks_.begin() + pages_before_[partition + 1],
                                      static_cast<uint64_t>(position));
  return std::max<ptrdiff_t>(after - first_ranks_.begin(), 1) - 1;
}

const void* FileIndex::BlockOf(Position position) const {
  const uint32_t first = blocks_before_[PartitionAt(position)];
  const uint32_t count = blocks_before_[PartitionAt(position) + 1] - first;
  return count == 0 ? nullptr
                    : filters_.as<Block>() + first + Scale(static_cast<uint64_t>(position), count);
}

bool FileIndex::MayHave(Position position) const {
  const auto* block = static_cast<const Block*>(BlockOf(position));
  if (block == nullptr) return false;
  const Block bits = BitsOf(static_cast<uint64_t>(position));
  uint32_t lacking = 0;
  for (size_t i = 0; i < bits.size(); ++i) lacking |= bits[i] & ~(*block)[i];
  return lacking == 0;
}

}  // namespace rowhouse
