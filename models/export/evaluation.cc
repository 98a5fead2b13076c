#include "models/export/evaluation.h"

#include <algorithm>
#include <cmath>

namespace rowhouse {
namespace {

double Ratio(uint64_t part, uint64_t whole) {
  return whole == 0 ? NAN : static_cast<double>(part) / static_cast<double>(whole);
}

// The tag's place from 1, in TagRanker's order, where the lower id wins a tie.
size_t RankOf(uint32_t tag, std::span<const float> scores) {
  const float own = scores[tag];
  return 1 + std::ranges::count_if(scores.first(tag), [=](float other) { return other >= own; }) +
         std::ranges::count_if(scores.subspan(tag), [=](float other) { return other > own; });
}

}  // namespace

double TagCounts::precision() const { return Ratio(hits, predicted); }
double TagCounts::recall() const { return Ratio(hits, own); }
double TagCounts::f1() const { return Ratio(2 * hits, predicted + own); }

void Scores::CountAnswer(Ids own, std::span<const ScoredTag> best) {
  ++examples;
  for (const uint32_t tag : own) {
    ++(tag < tags.size() ? tags[tag].own : unknown_tags);
  }
  for (const ScoredTag& answer : best) {
    ++tags[answer.tag].predicted;
    tags[answer.tag].hits += std::ranges::count(own, answer.tag);
  }
  if (!best.empty()) best_hits += std::ranges::count(own, best.front().tag);
}

void Scores::CountRanks(Ids own, std::span<const float> scores) {
  for (const uint32_t tag : own) {
    if (tag >= tags.size()) continue;
    rank_sum += scores.empty() ? tags.size() : RankOf(tag, scores);
  }
}

double Scores::PrecisionAtOne() const { return Ratio(best_hits, examples); }

TagCounts Scores::MicroCounts() const {
  TagCounts total{.own = unknown_tags};
  for (const TagCounts& tag : tags) {
    total.own += tag.own;
    total.predicted += tag.predicted;
    total.hits += tag.hits;
  }
  return total;
}

TagCounts Scores::Total() const {
  TagCounts total = MicroCounts();
  // An example that got no answer is charged k wrong ones, so that silence cannot raise P@k.
  total.predicted = k * examples;
  return total;
}

double Scores::MacroF1() const {
  double sum = 0;
  double met = 0;
  for (const TagCounts& tag : tags) {
    if (tag.own + tag.predicted == 0) continue;
    sum += tag.f1();
    ++met;
  }
  return met > 0 ? sum / met : NAN;
}

double Scores::MeanRank() const { return Ratio(rank_sum, Total().own - unknown_tags); }

uint32_t Scores::CommonestTag() const {
  return std::ranges::max_element(tags, {}, &TagCounts::own) - tags.begin();
}

double Scores::ShareOf(uint32_t tag) const { return Ratio(tags[tag].own, examples); }

Evaluation::Evaluation(const InferenceModel& model, const Options& options)
    : ranker_(model),
      ranks_(options.ranks),
      scores_{.k = std::min<size_t>(options.k, model.config().tags),
              .tags = std::vector<TagCounts>(model.config().tags)} {}

void Evaluation::Add(const Example& example) {
  waiting_.Add(example);
  if (waiting_.examples().size() == TagRanker::kBatch) ScoreWaiting();
}

const Scores& Evaluation::Result() {
  ScoreWaiting();
  return scores_;
}

void Evaluation::ScoreWaiting() {
  const std::span<const Example> texts = waiting_.examples();
  ranker_.Rank(texts, {scores_.k},
               [&](size_t text, auto best) { scores_.CountAnswer(texts[text].tags, best); });
  if (ranks_) {
    ranker_.ScoreTags(
        texts, [&](size_t text, auto scores) { scores_.CountRanks(texts[text].tags, scores); });
  }
  waiting_.Clear();
}

}  // namespace rowhouse
