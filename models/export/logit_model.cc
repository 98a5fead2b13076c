#include "models/export/logit_model.h"

#include <algorithm>
#include <numeric>

#include "models/export/evaluation.h"
#include "models/nn/softmax.h"
#include "ps/base/interrupt.h"
#include "ps/table/vector_math.h"

namespace rowhouse {
namespace {

std::vector<ScoredTag> BestTags(std::span<const float> logits, size_t k) {
  if (logits.empty() || !AllFinite(logits)) return {};
  // By logit, as the probabilities of unlikely tags are all 0.
  std::vector<uint32_t> order(logits.size());
  std::iota(order.begin(), order.end(), 0);
  const auto best = std::span(order).first(std::min(k, order.size()));
  std::partial_sort(order.begin(), order.begin() + std::ssize(best), order.end(),
                    [&](uint32_t a, uint32_t b) {
                      return logits[a] != logits[b] ? logits[a] > logits[b] : a < b;
                    });
  std::vector<float> probabilities(logits.begin(), logits.end());
  Softmax(probabilities);
  std::vector<ScoredTag> answers;
  for (const uint32_t tag : best) answers.push_back({tag, probabilities[tag]});
  return answers;
}

}  // namespace

std::vector<TableValues> LogitModel::CopiesOf(std::span<const TableSpec> tables,
                                              std::span<const TableView> views) {
  std::vector<TableValues> copies;
  copies.reserve(tables.size());
  for (size_t t = 0; t < tables.size(); ++t)
    copies.push_back(
        {tables[t].name, tables[t].width, Floats(views[t].dense.begin(), views[t].dense.end())});
  return copies;
}

void LogitModel::Rank(std::span<const Example> batch, const Ranking& ranking,
                      const RankVisitor& visit) {
  ScoreTags(batch, [&](size_t row, std::span<const float> logits) {
    visit(row, BestTags(logits, ranking.k));
  });
}

void LogitModel::ScoreTags(std::span<const Example> batch, const VectorVisitor& visit) {
  for (size_t row = 0; row < batch.size(); ++row) {
    const Floats logits = HasFeatures(batch[row]) ? Logits(batch.subspan(row, 1)) : Floats();
    visit(row, AllFinite(logits) ? logits : Floats());
  }
}

Scores LogitModel::Evaluate(const ExampleScan& scan, size_t k, bool /*ranks*/) {
  constexpr size_t kBatch = 64;
  const size_t tags = shape().tags;
  Scores scores{.k = std::min(k, tags), .tags = std::vector<TagCounts>(tags)};
  ForEachBatch(scan, kBatch, [&](std::span<const Example> batch) {
    ThrowIfInterrupted();
    const Floats all = Logits(batch);
    for (size_t row = 0; const Example& example : batch) {
      const std::span logits = std::span(all).subspan(row++ * tags, tags);
      const std::vector<ScoredTag> best =
          BestTags(logits.first(HasFeatures(example) ? tags : 0), scores.k);
      scores.CountAnswer(example.tags, best);
      scores.CountRanks(example.tags, logits.first(best.empty() ? 0 : tags));
    }
  });
  return scores;
}

}  // namespace rowhouse
