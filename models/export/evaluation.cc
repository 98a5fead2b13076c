#include "models/export/evaluation.h"

#include <glog/logging.h>

#include <algorithm>

namespace rowhouse {

void Evaluation::Add(const Example& example) {
  ++examples_;
  waiting_words_.Add(example.words);
  waiting_tags_.Add(example.tags);
  if (waiting_words_.size() == TagRanker::kBatch) ScoreWaiting();
}

double Evaluation::PrecisionAtOne() {
  CHECK_GT(examples_, 0U);
  ScoreWaiting();
  return static_cast<double>(hits_) / static_cast<double>(examples_);
}

void Evaluation::ScoreWaiting() {
  ranker_.Rank(waiting_words_, 1, [this](size_t text, std::span<const ScoredTag> best) {
    if (!best.empty()) hits_ += std::ranges::count(waiting_tags_[text], best.front().tag);
  });
  waiting_words_.Clear();
  waiting_tags_.Clear();
}

}  // namespace rowhouse
