#include "models/export/explanation.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <set>
#include <string>

namespace rowhouse {
namespace {

constexpr size_t kMostExplainedWords = 1000;
constexpr size_t kWordsShown = 5;

// Adds the text without each of its distinct words in turn, and returns those.
std::vector<std::string_view> LeaveEachOut(const Example& text, const Vocabulary& known,
                                           Batch& batch) {
  std::vector<std::string_view> left_out;
  std::vector<uint32_t> ids;
  for (const uint32_t word : std::set(text.words.begin(), text.words.end())) {
    ids.clear();
    std::ranges::remove_copy(text.words, std::back_inserter(ids), word);
    batch.Add({.words = ids, .unknown_words = text.unknown_words});
    left_out.push_back(known.Name(word));
  }
  std::set<std::string_view> unknown;
  ForEachUnknownWord(text.unknown_words, [&](std::string_view word) { unknown.insert(word); });
  for (const std::string_view word : unknown) {
    std::string others;
    ForEachUnknownWord(text.unknown_words, [&](std::string_view other) {
      if (other != word) others.append(other) += ' ';
    });
    batch.Add({.words = text.words, .unknown_words = others});
    left_out.push_back(word);
  }
  return left_out;
}

}  // namespace

std::vector<std::vector<WeighedWord>> Explain(SavedModel& model, Example text,
                                              std::span<const ScoredTag> tags) {
  constexpr size_t kMostUnknownBytes = 4 * kMostExplainedWords;
  text.words = text.words.first(std::min(text.words.size(), kMostExplainedWords));
  text.unknown_words = text.unknown_words.substr(0, kMostUnknownBytes);
  Batch batch;
  batch.Add(text);
  const std::vector<std::string_view> left_out = LeaveEachOut(text, model.names()->words, batch);

  std::vector<float> whole(tags.size());
  std::vector<std::vector<WeighedWord>> words(tags.size());
  model.ScoreTags(batch.examples(), [&](size_t row, std::span<const float> scores) {
    for (size_t i = 0; i < tags.size(); ++i) {
      // A text that has lost its only word has no answer, which speaks for no tag.
      const float score = scores.empty() ? 0 : scores[tags[i].tag];
      if (row == 0) whole[i] = score;
      if (score >= whole[i] || left_out[row - 1].empty()) continue;
      const WeighedWord word{left_out[row - 1], whole[i] - score};
      words[i].insert(
          std::ranges::upper_bound(words[i], word.weight, std::greater(), &WeighedWord::weight),
          word);
      words[i].resize(std::min(words[i].size(), kWordsShown));
    }
  });
  return words;
}

}  // namespace rowhouse
