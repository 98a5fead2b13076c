#include "models/export/net_evaluation.h"

#include <algorithm>
#include <numeric>

#include "models/nn/softmax.h"
#include "ps/base/interrupt.h"
#include "ps/table/vector_math.h"

namespace rowhouse {

std::vector<ScoredTag> BestClasses(std::span<const float> logits, size_t k) {
  if (!AllFinite(logits)) return {};
  // By logit, as the probabilities of unlikely classes are all 0.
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

NetEvaluation::NetEvaluation(const SavedNet& net, size_t k)
    : net_(net),
      scores_{.k = std::min<size_t>(k, net.config().classes),
              .tags = std::vector<TagCounts>(net.config().classes)} {}

void NetEvaluation::Add(const Example& example) {
  constexpr size_t kBatch = 64;
  waiting_cells_.Add(example.words);
  waiting_classes_.push_back(example.tags.front());
  if (waiting_classes_.size() == kBatch) ScoreWaiting();
}

const Scores& NetEvaluation::Result() {
  ScoreWaiting();
  return scores_;
}

void NetEvaluation::ScoreWaiting() {
  ThrowIfInterrupted();
  std::vector<Example> batch(waiting_classes_.size());
  for (size_t row = 0; row < batch.size(); ++row) batch[row].words = waiting_cells_[row];
  const Floats logits = net_.Logits(batch);
  const size_t classes = scores_.tags.size();
  for (size_t row = 0; row < batch.size(); ++row) {
    Count(waiting_classes_[row], std::span(logits).subspan(row * classes, classes));
  }
  waiting_cells_.Clear();
  waiting_classes_.clear();
}

void NetEvaluation::Count(uint32_t own, std::span<const float> logits) {
  ++scores_.examples;
  const std::vector<ScoredTag> best = BestClasses(logits, scores_.k);
  for (const ScoredTag& answer : best) {
    ++scores_.tags[answer.tag].predicted;
    scores_.tags[answer.tag].hits += answer.tag == own;
  }
  if (own >= logits.size()) {
    ++scores_.unknown_tags;
    return;
  }
  ++scores_.tags[own].own;
  const size_t rank = best.empty() ? logits.size() : RankOf(own, logits);
  scores_.best_hits += rank == 1;
  scores_.rank_sum += rank;
}

}  // namespace rowhouse
