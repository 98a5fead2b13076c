#include "ps/client/top_k.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "ps/base/fail.h"
#include "ps/client/pooling.h"
#include "ps/table/checks.h"
#include "ps/table/vector_math.h"

namespace rowhouse {
namespace {

bool RanksBefore(const ScoredKey& a, const ScoredKey& b) {
  return a.score != b.score ? a.score > b.score : a.key < b.key;
}

// The best rows that one query has met so far.
class BestRows {
 public:
  // `excluded` is sorted.
  BestRows(uint64_t k, std::span<const Key> excluded) : k_(k), excluded_(excluded) {}

  // What a row must not rank behind, to be of interest.
  ScoredKey bar() const {
    if (heap_.size() == k_) return heap_.front();
    return {std::numeric_limits<Key>::max(), -std::numeric_limits<float>::infinity()};
  }

  void Offer(ScoredKey row) {
    if (RanksBefore(bar(), row) || std::ranges::binary_search(excluded_, row.key)) return;
    if (heap_.size() == k_) {
      std::ranges::pop_heap(heap_, RanksBefore);
      heap_.pop_back();
    }
    heap_.push_back(row);
    std::ranges::push_heap(heap_, RanksBefore);
  }

  std::vector<ScoredKey> Take() {
    std::ranges::sort_heap(heap_, RanksBefore);
    return std::move(heap_);
  }

 private:
  uint64_t k_;
  std::span<const Key> excluded_;
  std::vector<ScoredKey> heap_;
};

void ScaleToUnitLength(std::span<float> vector) {
  double squares = 0;
  for (const double value : vector) squares += value * value;
  if (squares == 0) return;
  for (float& value : vector) value = static_cast<float>(value / std::sqrt(squares));
}

// For no more queries than one request holds.
void SearchAllShards(Backend& backend, const TableSpec& table, SearchSlice slice,
                     std::span<BestRows> best) {
  std::vector<float> bar_scores(best.size());
  std::vector<Key> bar_keys(best.size());
  slice.bar_scores = bar_scores;
  slice.bar_keys = bar_keys;
  std::vector<std::optional<ScanCursor>> cursors(backend.shards(), ScanCursor());
  while (std::ranges::any_of(cursors, [](const auto& cursor) { return cursor.has_value(); })) {
    for (size_t query = 0; query < best.size(); ++query) {
      bar_keys[query] = best[query].bar().key;
      bar_scores[query] = best[query].bar().score;
    }
    backend.deadline().Check();
    const std::vector<SearchHits> found = backend.Search(table, slice, cursors);
    for (size_t shard = 0; shard < found.size(); ++shard) {
      const SearchHits& hits = found[shard];
      for (size_t i = 0; i < hits.keys.size(); ++i)
        best[hits.queries[i]].Offer({hits.keys[i], hits.scores[i]});
      cursors[shard] = hits.rest;
    }
  }
}

// Returns the number of queries.
size_t CheckQuery(const TableSpec& table, const TopKQuery& query) {
  CheckSparse(table, "searched");
  const size_t queries = query.vectors.size() / table.width;
  if (query.vectors.size() % table.width != 0 || !AllFinite(query.vectors))
    Fail<InputError>("table {}: each query must be {} finite floats", Quote(table.name),
                     table.width);
  if (query.k == 0) Fail<InputError>("table {}: k must be 1 or more", Quote(table.name));
  if (query.metric > Metric::kCosine)
    Fail<InputError>("unknown metric {}", static_cast<int>(query.metric));
  CheckOffsets(table, query.exclude_offsets, query.exclude.size());
  if (query.exclude_offsets.empty() || query.exclude_offsets.size() == queries) return queries;
  Fail<InputError>("table {}: {} queries have {} exclude_offsets; give one for each, or none",
                   Quote(table.name), queries, query.exclude_offsets.size());
}

}  // namespace

std::vector<std::vector<ScoredKey>> FindTopK(Backend& backend, const TableSpec& table,
                                             const TopKQuery& query) {
  const size_t queries = CheckQuery(table, query);
  const std::span<const uint64_t> offsets = query.exclude_offsets;
  std::vector<float> vectors(query.vectors.begin(), query.vectors.end());
  std::vector<Key> excluded(query.exclude.begin(), query.exclude.end());
  if (offsets.empty()) std::ranges::sort(excluded);
  std::vector<BestRows> best;
  for (size_t i = 0; i < queries; ++i) {
    if (query.metric == Metric::kCosine)
      ScaleToUnitLength(std::span(vectors).subspan(i * table.width, table.width));
    std::span<Key> own = excluded;
    if (!offsets.empty()) {
      own = own.first(i + 1 < queries ? offsets[i + 1] : own.size()).subspan(offsets[i]);
      std::ranges::sort(own);
    }
    best.emplace_back(query.k, own);
  }
  for (size_t first = 0; first < queries; first += MostQueries(table)) {
    const size_t count = std::min(queries - first, MostQueries(table));
    const SearchSlice slice{std::span(vectors).subspan(first * table.width, count * table.width),
                            query.metric == Metric::kCosine};
    SearchAllShards(backend, table, slice, std::span(best).subspan(first, count));
  }
  std::vector<std::vector<ScoredKey>> answers(queries);
  std::ranges::transform(best, answers.begin(), &BestRows::Take);
  return answers;
}

}  // namespace rowhouse
