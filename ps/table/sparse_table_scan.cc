// A sparse table's rows in the order of a scan, from memory and from its tier together.
#include <algorithm>
#include <cstring>
#include <vector>

#include "ps/table/partition.h"
#include "ps/table/sparse_table.h"

namespace rowhouse {
namespace {

// The next rows of one partition.
class PartitionPiece {
 public:
  explicit PartitionPiece(const KeyedRows& rows) : rows_(rows) {}

  // Returns the rank at which to go on, if the partition has more.
  std::optional<uint64_t> Read(ScanCursor from, size_t most) {
    const KeyIndex& index = rows_.partition(from.partition);
    const bool has_cold = rows_.total(from.partition) > index.size();
    // The tier may give twice its share.
    if (has_cold) most = std::max<size_t>(most / 3, 1);
    keys.clear();
    std::optional<uint64_t> rest = index.Scan(from.rank, most, keys);
    found_.resize(keys.size());
    rows_.Find(keys, found_.data());
    records.clear();
    for (const RowId row : found_) records.push_back(rows_[row]);
    if (!has_cold) return rest;
    rows_.cold()->List(from.partition, {from.rank, rest ? *rest - 1 : UINT64_MAX}, most, cold_);
    if (cold_.rest) rest = cold_.rest;
    MergeCold(rest);
    return rest;
  }

  std::vector<Key> keys;
  std::vector<const float*> records;

 private:
  void MergeCold(std::optional<uint64_t> end) {
    std::vector<std::pair<uint64_t, const float*>> ranked;
    for (size_t i = 0; i < keys.size() && (!end || KeyIndex::RankOf(keys[i]) < *end); ++i)
      ranked.emplace_back(KeyIndex::RankOf(keys[i]), records[i]);
    const auto in_memory = std::ssize(ranked);
    for (size_t i = 0; i < cold_.keys.size(); ++i)
      ranked.emplace_back(KeyIndex::RankOf(cold_.keys[i]), cold_.record(i));
    std::ranges::inplace_merge(ranked, ranked.begin() + in_memory);
    keys.clear();
    records.clear();
    for (const auto& [rank, record] : ranked) {
      keys.push_back(KeyIndex::KeyOfRank(rank));
      records.push_back(record);
    }
  }

  const KeyedRows& rows_;
  std::vector<RowId> found_;
  ColdRecords cold_;
};

}  // namespace

std::optional<ScanCursor> SparseTable::Scan(ScanCursor from, size_t most, bool with_states,
                                            ScannedRows& scanned) const {
  const size_t state_floats = with_states ? StateFloats(spec()) : 0;
  scanned.keys.clear();
  scanned.values.clear();
  scanned.states.clear();
  PartitionPiece piece(rows_);
  for (; from.partition < kPartitions; from = {from.partition + 1}) {
    const size_t before = scanned.keys.size();
    if (before >= most && rows_.total(from.partition) > 0) return from;
    const std::optional<uint64_t> rest = piece.Read(from, most - std::min(most, before));
    scanned.keys.insert(scanned.keys.end(), piece.keys.begin(), piece.keys.end());
    scanned.values.resize(scanned.keys.size() * spec().width);
    scanned.states.resize(scanned.keys.size() * state_floats);
    CopyOut(piece.records, scanned.values.data() + before * spec().width,
            with_states ? scanned.states.data() + before * state_floats : nullptr);
    if (rest) return ScanCursor{from.partition, *rest};
  }
  return std::nullopt;
}

std::optional<ScanCursor> SparseTable::Copy(uint8_t journal, ScanCursor from,
                                            ChangeSink& to) const {
  const KeyedRows& holder = journal == 0 ? rows_ : admission_counts_;
  const size_t bytes = holder.record_bytes();
  PartitionPiece piece(holder);
  for (size_t left = ChangeSink::kPieceBytes / bytes + 1; from.partition < kPartitions;
       from = {from.partition + 1}) {
    if (left == 0) return from;
    const uint64_t partition_keys = holder.total(from.partition);
    if (partition_keys == 0) continue;
    const std::optional<uint64_t> rest = piece.Read(from, left);
    char* record = to.Records({.table = id(),
                               .journal = journal,
                               .partition_keys = static_cast<uint32_t>(partition_keys)},
                              piece.keys.size() * bytes);
    for (size_t i = 0; i < piece.keys.size(); ++i, record += bytes) {
      if (const RowId row = holder.Find(piece.keys[i]); row != kNoRow) {
        holder.WriteRecord(piece.keys[i], row, record);
      } else {
        std::memcpy(record, &piece.keys[i], sizeof(Key));
        std::memcpy(record + sizeof(Key), piece.records[i], bytes - sizeof(Key));
      }
    }
    if (rest) return ScanCursor{from.partition, *rest};
    left -= std::min(left, piece.keys.size());
  }
  return std::nullopt;
}

}  // namespace rowhouse
