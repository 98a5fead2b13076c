#ifndef TOOLS_PREDICTOR_JSON_PREDICTOR_H_
#define TOOLS_PREDICTOR_JSON_PREDICTOR_H_

#include <nlohmann/json_fwd.hpp>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/family.h"

namespace rowhouse {

// What a request gets unless it says otherwise.
struct AnswerOptions {
  std::optional<size_t> k{};
  bool probabilities = false;
  // Nothing stands for the model's own.
  std::optional<double> threshold = -1;
};

class ExampleDecoder;

// Answers requests in JSON with a saved model, for one thread at a time. docs/predicting.md has
// their form.
class JsonPredictor {
 public:
  static constexpr size_t kMostExamples = 10'000;
  static constexpr size_t kMostTagsInAReply = 1'000'000;

  // Throws InputError unless the model in that epoch's folder is whole, and can read a request.
  JsonPredictor(const Path& folder, const AnswerOptions& usual);
  ~JsonPredictor();

  const Path& folder() const { return folder_; }

  // Throws InputError at a wrong request. Adds the number of its examples to `count`.
  std::string Answer(std::string_view request, uint64_t& count);

 private:
  Ranking RankingOf(const nlohmann::json& request) const;
  void AppendTags(std::span<const ScoredTag> best, std::string& reply) const;

  const Path folder_;
  const AnswerOptions usual_;
  const std::unique_ptr<SavedModel> model_;
  const std::unique_ptr<ExampleDecoder> decoder_;
  const bool gives_probability_;
  const bool takes_numbers_;
  // By tag, all that comes before its score.
  std::vector<std::string> openings_;
  Batch batch_;
};

}  // namespace rowhouse

#endif  // TOOLS_PREDICTOR_JSON_PREDICTOR_H_
