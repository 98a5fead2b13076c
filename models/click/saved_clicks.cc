#include "models/click/saved_clicks.h"

#include <algorithm>
#include <array>

#include "models/click/click_onnx.h"
#include "models/click/click_scorer.h"
#include "ps/base/interrupt.h"

namespace rowhouse {
namespace {

std::array<ScoredTag, 2> BestFirst(float logit) {
  const ScoredTag negative{0, Sigmoid(-logit)};
  const ScoredTag positive{1, Sigmoid(logit)};
  return logit > 0 ? std::array{positive, negative} : std::array{negative, positive};
}

}  // namespace

SavedClicks::SavedClicks(ClickWeights weights)
    : weights_(std::move(weights)),
      model_(weights_.config, {}, 0),
      computation_(model_),
      zeros_(weights_.config.width(), 0.0F) {
  std::vector<TableView> views(weights_.tables.size());
  for (size_t t = 0; t < views.size(); ++t) views[t].dense = weights_.tables[t];
  computation_.UseDenseTables(views);
  index_.Reset(weights_.keys.size());
  for (const Key key : weights_.keys) index_.Add(key);
}

SavedModel::Description SavedClicks::Describe() const {
  const ClickConfig& config = weights_.config;
  Description description = {{"network", settings()[0].value},
                             {"emb_dim", uint64_t{config.factors}}};
  if (config.hidden > 0) description.emplace_back("hid_dim", uint64_t{config.hidden});
  description.emplace_back("keys", weights_.keys.size());
  description.emplace_back("columns", config.columns->fields());
  description.emplace_back("bytes", ClickFileBytes(model_, weights_.keys.size()));
  return description;
}

std::vector<TableValues> SavedClicks::WeightsFor(const ModelSpec& /*spec*/) const {
  std::vector<TableValues> values;
  for (size_t t = 0; const TableSpec& table : model_.Tables())
    values.push_back({table.name, table.width, weights_.tables[t++]});
  values.back().keys = weights_.keys;
  return values;
}

std::span<const float> SavedClicks::Logits(std::span<const Example> batch) {
  computation_.Prepare(batch);
  rows_.clear();
  for (const Key key : computation_.Keys(weights_.tables.size() - 1)) {
    const std::optional<uint32_t> row = index_.Find(key);
    rows_.push_back(row ? &weights_.tables.back()[*row * zeros_.size()] : zeros_.data());
  }
  return computation_.Logits(rows_);
}

void SavedClicks::Rank(std::span<const Example> batch, const Ranking& ranking,
                       const RankVisitor& visit) {
  for (size_t row = 0; const float logit : Logits(batch)) {
    const std::array<ScoredTag, 2> both = BestFirst(logit);
    visit(row++, std::span(both).first(std::min(ranking.k, both.size())));
  }
}

void SavedClicks::ScoreTags(std::span<const Example> batch, const VectorVisitor& visit) {
  for (size_t row = 0; const float logit : Logits(batch)) visit(row++, std::array{0.0F, logit});
}

Scores SavedClicks::Evaluate(const ExampleScan& scan, size_t k, bool /*ranks*/) {
  constexpr size_t kBatch = 256;
  Scores scores{.k = std::min<size_t>(k, 2), .tags = std::vector<TagCounts>(2)};
  ClickScorer scorer;
  ForEachBatch(scan, kBatch, [&](std::span<const Example> batch) {
    ThrowIfInterrupted();
    ScoreTags(batch, [&](size_t row, std::span<const float> logits) {
      const Ids own = batch[row].tags;
      const std::array<ScoredTag, 2> both = BestFirst(logits[1]);
      scores.CountAnswer(own, std::span(both).first(scores.k));
      scores.CountRanks(own, logits);
      scorer.Add(logits[1], own[0] != 0);
    });
  });
  scores.clicks = scorer.Result();
  return scores;
}

bool SavedClicks::Export(ExportFormat format, const Path& out) const {
  if (format == ExportFormat::kOnnx) PublishFile(SystemDisk(), out, ToOnnx(model_, weights_));
  return format == ExportFormat::kOnnx;
}

}  // namespace rowhouse
