#include "tools/predictor/json_predictor.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <charconv>

#include "models/click/family.h"
#include "models/export/json_file.h"
#include "models/export/tag_name.h"
#include "models/families.h"
#include "ps/base/fail.h"
#include "tools/predictor/example_decoder.h"

namespace rowhouse {
namespace {

using Json = nlohmann::json;

void AppendScore(float score, std::string& reply) {
  std::array<char, 24> digits;
  reply.append(digits.data(), std::to_chars(digits.begin(), digits.end(), score).ptr);
}

Json ParseRequest(std::string_view text, std::string_view example) {
  Json request;
  try {
    request = Json::parse(text);
  } catch (const Json::parse_error& error) {
    Fail<InputError>("the body is not valid JSON, at byte {}; send an object such as {}",
                     error.byte, example);
  } catch (const Json::exception&) {
    Fail<InputError>("the body has a number that is too large");
  }
  const auto list = request.find(request.contains("rows") ? "rows" : "texts");
  if (list == request.end() || !list->is_array() ||
      (request.contains("rows") && request.contains("texts")))
    Fail<InputError>("the body needs one list to answer, as in {}", example);
  if (list->size() > JsonPredictor::kMostExamples)
    Fail<InputError>("the list has {} items; send {} at most", list->size(),
                     JsonPredictor::kMostExamples);
  for (auto field = request.begin(); field != request.end(); ++field) {
    if (field != list && !IsListed(field.key(), "k threshold probabilities"))
      Fail<InputError>(
          "the field {} is unknown; there are texts, rows, k, threshold and probabilities",
          Quote(field.key()));
  }
  return request;
}

}  // namespace

JsonPredictor::JsonPredictor(const Path& folder, const AnswerOptions& usual)
    : folder_(folder),
      usual_(usual),
      model_(OpenModel(folder)),
      decoder_(DecoderFor(*model_, folder)),
      gives_probability_(model_->columns() != nullptr),
      takes_numbers_(model_->shape().input.has_value()) {
  for (uint32_t tag = 0; tag < model_->shape().tags; ++tag)
    openings_.push_back(
        fmt::format(R"({{"tag":{},"score":)", JsonString(TagName(model_->names(), tag))));
}

JsonPredictor::~JsonPredictor() = default;

Ranking JsonPredictor::RankingOf(const Json& request) const {
  AnswerOptions options = usual_;
  if (const auto k = request.find("k"); k != request.end()) {
    if (k->is_number_unsigned() ? *k == 0 : *k != -1)
      Fail<InputError>("k must be a whole number from 1, or -1 for all tags");
    options.k = k->is_number_unsigned() ? k->get<size_t>() : SIZE_MAX;
  }
  if (const auto probabilities = request.find("probabilities"); probabilities != request.end()) {
    if (!probabilities->is_boolean()) Fail<InputError>("probabilities must be true or false");
    options.probabilities = *probabilities;
  }
  if (const auto threshold = request.find("threshold"); threshold != request.end()) {
    if (threshold->is_number() ? std::abs(threshold->get<double>()) > 1 : *threshold != "auto")
      Fail<InputError>(R"(threshold must be a number from -1 to 1, or "auto")");
    options.threshold =
        threshold->is_number() ? std::optional(threshold->get<double>()) : std::nullopt;
  }
  if (gives_probability_) return {.k = 2};
  return {.k = std::min(options.k.value_or(options.threshold ? 1 : SIZE_MAX), openings_.size()),
          .probabilities = options.probabilities || !options.threshold,
          .threshold = options.threshold ? *options.threshold : model_->calibration().threshold};
}

void JsonPredictor::AppendTags(std::span<const ScoredTag> best, std::string& reply) const {
  reply += '[';
  for (const ScoredTag& answer : best) {
    if (&answer != best.data()) reply += ',';
    reply += openings_[answer.tag];
    AppendScore(answer.score, reply);
    reply += '}';
  }
  reply += ']';
}

std::string JsonPredictor::Answer(std::string_view request, uint64_t& count) {
  constexpr size_t kExamplesAtATime = 32;
  const Json asked = ParseRequest(request, decoder_->ExampleRequest());
  const std::string_view name = asked.contains("rows") ? "rows" : "texts";
  const Json& items = asked[name];
  const Ranking ranking = RankingOf(asked);
  if (items.size() * ranking.k > kMostTagsInAReply)
    Fail<InputError>("the reply could have over {} tags; lower k, or send fewer items",
                     kMostTagsInAReply);
  std::string reply;
  reply.reserve(128);
  reply += R"({"predictions":[)";
  for (size_t first = 0; first < items.size(); first += kExamplesAtATime) {
    batch_.Clear();
    for (size_t i = first; i < std::min(first + kExamplesAtATime, items.size()); ++i)
      batch_.Add(decoder_->Decode(items[i], {name, i + 1}));
    model_->Rank(batch_.examples(), ranking, [&](size_t row, std::span<const ScoredTag> best) {
      if (best.empty() && takes_numbers_)
        Fail<InputError>(
            "{}:{}: the row is empty, or makes the network overflow; scale the numbers as in "
            "training",
            name, first + row + 1);
      if (first + row > 0) reply += ',';
      gives_probability_ ? AppendScore(PositiveProbability(best), reply)
                         : AppendTags(Reaching(ranking.threshold, best), reply);
    });
  }
  count += items.size();
  reply += "]}\n";
  return reply;
}

}  // namespace rowhouse
