#include "ps/server/combiner.h"

#include <algorithm>
#include <bit>
#include <map>

#include "ps/base/fail.h"
#include "ps/server/first_error.h"
#include "ps/table/vector_math.h"

namespace rowhouse {

void Combiner::Apply(std::span<const Contribution> contributions, double unit) {
  double total = 0;
  for (const Contribution& contribution : contributions) total += contribution.weight;

  std::map<Table*, std::vector<Term>> terms_of;
  for (const Contribution& contribution : contributions) {
    for (const Piece& piece : contribution.pieces) {
      std::vector<Term>& terms = terms_of[piece.table];
      if (contribution.weight == 0 || piece.values.empty()) continue;
      if (!terms.empty() && terms[0].piece->action != piece.action) {
        Fail<InputError>("table {}: the members of a group ask for different actions in one step",
                         Quote(piece.table->spec().name));
      }
      terms.push_back({static_cast<float>(contribution.weight / total), &piece});
    }
  }
  FirstError first_error;
  for (const auto& [table, terms] : terms_of) {
    first_error.Keep([&, &table = table, &terms = terms] {
      if (!terms.empty()) ApplyTerms(*table, terms, unit);
    });
    // The step ends all the same, as on the shards that had room.
    first_error.Keep([&table = table] { table->FinishStep(); });
  }
  first_error.Throw();
}

void Combiner::ApplyTerms(Table& table, std::span<const Term> terms, double unit) {
  const Piece& first = *terms[0].piece;
  const size_t width = table.spec().width;
  if (unit == 0 && terms.size() == 1 && terms[0].factor == 1 && first.indices.empty()) {
    return table.Apply(first.rows, first.values.data(), first.action);
  }
  const Selection rows = unit != 0                                ? SumMasked(width, terms, unit)
                         : table.spec().kind == TableKind::kDense ? SumDense(width, terms)
                                                                  : SumSparse(width, terms);
  table.Apply(rows, sums_.data(), first.action);
}

RowRange Combiner::RangeOf(std::span<const Term> terms) {
  uint64_t first = UINT64_MAX;
  uint64_t end = 0;
  for (const auto& [factor, piece] : terms) {
    first = std::min(first, piece->rows.range.first);
    end = std::max(end, piece->rows.range.first + piece->rows.range.count);
  }
  return {first, end - first};
}

Selection Combiner::SumDense(size_t width, std::span<const Term> terms) {
  const RowRange range = RangeOf(terms);
  sums_.resize(range.count * width);
  std::fill(sums_.begin(), sums_.end(), 0.0F);
  for (const auto& [factor, piece] : terms) {
    if (piece->indices.empty()) {
      Accumulate(factor, piece->values,
                 sums_.data() + (piece->rows.range.first - range.first) * width);
    }
    for (size_t i = 0; i < piece->indices.size(); ++i) {
      sums_[piece->indices[i] - range.first * width] += factor * piece->values[i];
    }
  }
  return {.range = range};
}

Selection Combiner::SumMasked(size_t width, std::span<const Term> terms, double unit) {
  const RowRange range = RangeOf(terms);
  words_.assign(range.count * width, 0);
  for (const auto& [factor, piece] : terms) {
    uint32_t* sum = words_.data() + (piece->rows.range.first - range.first) * width;
    for (const float& value : piece->values) *sum++ += std::bit_cast<uint32_t>(value);
  }
  sums_.resize(words_.size());
  std::ranges::transform(words_, sums_.begin(), [unit](uint32_t word) {
    return static_cast<float>(static_cast<int32_t>(word) * unit);
  });
  return {.range = range};
}

Selection Combiner::SumSparse(size_t width, std::span<const Term> terms) {
  size_t most = 0;
  for (const Term& term : terms) most += term.piece->rows.size();
  keys_.Reset(most);
  sums_.clear();
  for (const auto& [factor, piece] : terms) {
    indices_.clear();
    for (const Key key : piece->rows.keys) indices_.push_back(keys_.Add(key));
    sums_.resize(keys_.size() * width, 0.0F);
    AccumulateRows(factor, piece->values.data(), width, indices_, sums_.data());
  }
  return {.keys = keys_.keys()};
}

}  // namespace rowhouse
