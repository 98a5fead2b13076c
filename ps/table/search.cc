#include "ps/table/search.h"

#include <algorithm>

#include "ps/base/fail.h"
#include "ps/table/checks.h"
#include "ps/table/partition.h"
#include "ps/table/search_math.h"
#include "ps/table/vector_math.h"

namespace rowhouse {
namespace {

// A slice ends after so many multiplications, or so many hits.
constexpr uint64_t kSliceProducts = 1 << 27;
constexpr size_t kSliceHits = 1 << 14;
// The ranks within a partition, by their upper halves.
constexpr uint64_t kRanks = uint64_t{1} << 32;

class Searcher {
 public:
  Searcher(const SparseTable& table, const SearchSlice& slice)
      : table_(table),
        slice_(slice),
        queries_(slice.queries, table.spec().width, slice.bar_scores) {}

  SearchHits Run() {
    // Reading a row costs about as much as its products with so many queries.
    constexpr uint64_t kRowOverhead = 16;
    const uint64_t row_cost =
        (table_.spec().width + kRowOverhead) * (slice_.bar_keys.size() + kRowOverhead);
    const uint64_t batch =
        std::clamp<uint64_t>(kSliceProducts / row_cost / 4, 1, table_.has_tier() ? 16384 : 512);
    // The further cost of a row that comes from the disk, in multiplications too.
    const uint64_t cold_row_cost = 8 * kRowOverhead * (table_.spec().width + kRowOverhead);
    uint64_t cost = 0;
    uint64_t first = slice_.from.rank >> 32;
    for (uint32_t partition = slice_.from.partition; partition < kPartitions;) {
      if (cost >= kSliceProducts || hits_.keys.size() >= kSliceHits) {
        hits_.rest = {partition, first << 32};
        break;
      }
      const uint64_t rows = table_.records().total(partition);
      const uint64_t end = std::min(kRanks, first + 1 + kRanks * batch / (rows + 1));
      List(partition, first, end);
      Score();
      cost += rows_.size() * row_cost + cold_.keys.size() * cold_row_cost;
      partition += end == kRanks ? 1 : 0;
      first = end % kRanks;
    }
    return std::move(hits_);
  }

 private:
  void List(uint32_t partition, uint64_t first, uint64_t end) {
    keys_.clear();
    rows_.clear();
    table_.records().partition(partition).ForEachIn(first, end, [this](Key key, RowId row) {
      keys_.push_back(key);
      rows_.push_back(table_.records()[row]);
    });
    if (!table_.has_tier()) return;
    table_.records().cold()->List(partition, {first << 32, (end << 32) - 1}, SIZE_MAX / 2, cold_);
    keys_.insert(keys_.end(), cold_.keys.begin(), cold_.keys.end());
    for (size_t i = 0; i < cold_.keys.size(); ++i) rows_.push_back(cold_.record(i));
  }

  void Score() {
    const TableSpec& spec = table_.spec();
    std::span<const float* const> rows = rows_;
    if (spec.precision != Precision::kFloat32) {
      rows = widened_.HoldRows(rows_.size(), spec.width).rows;
      GatherRows(spec.precision, rows_, spec.width, widened_.values.data());
    }
    reached_.clear();
    ScoreRows(queries_, rows, slice_.cosine, reached_);
    for (const auto [row, query, score] : reached_) {
      if (score == slice_.bar_scores[query] && keys_[row] > slice_.bar_keys[query]) continue;
      hits_.queries.push_back(query);
      hits_.keys.push_back(keys_[row]);
      hits_.scores.push_back(score);
    }
  }

  const SparseTable& table_;
  const SearchSlice& slice_;
  const QueryPanel queries_;
  SearchHits hits_;
  // Of the batch in hand.
  std::vector<Key> keys_;
  std::vector<const float*> rows_;
  ColdRecords cold_;
  ViewScratch widened_;
  std::vector<RowScore> reached_;
};

}  // namespace

size_t MostQueries(const TableSpec& spec) {
  // So that they stay in the processor's cache.
  constexpr size_t kMostFloats = 1 << 17;
  return std::clamp<size_t>(kMostFloats / spec.width, 1, 3 * QueryPanel::kColumns);
}

SearchHits Search(const Table& table, const SearchSlice& slice) {
  const TableSpec& spec = table.spec();
  const size_t queries = slice.bar_keys.size();
  CheckSparse(spec, "searched");
  CheckValueCount(spec, queries, slice.queries.size());
  if (queries == 0 || queries > MostQueries(spec) || slice.bar_scores.size() != queries)
    Fail<InputError>("table {}: a search needs 1 to {} queries, each with a bar", Quote(spec.name),
                     MostQueries(spec));
  return Searcher(dynamic_cast<const SparseTable&>(table), slice).Run();
}

}  // namespace rowhouse
