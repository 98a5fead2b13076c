#include "worker/federated/provenance.h"

#include <nlohmann/json.hpp>

#include "models/click/columns.h"
#include "ps/base/fail.h"

namespace rowhouse {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Spending, rate, sigma, steps)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrainerRecord, rows, checksum, key, spent)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Provenance, vocabulary, test_rows, recruited,
                                                epsilon_unknown, of_first_release, independent_tags,
                                                calibration, tokenizer, words, tags, columns,
                                                trainers)

namespace {

template <typename Value>
Value Parse(std::string_view text) {
  try {
    return nlohmann::json::parse(text).get<Value>();
  } catch (const nlohmann::json::exception& error) {
    Fail("a record of the job's data is malformed: {}", error.what());
  }
}

}  // namespace

std::string TrainerRecord::ToJson() const { return nlohmann::json(*this).dump(); }
TrainerRecord TrainerRecord::FromJson(std::string_view text) { return Parse<TrainerRecord>(text); }

void Provenance::KeepModel(const ModelSpec& spec) {
  constexpr size_t kMostNameBytes = 1 << 20;
  independent_tags = spec.independent_tags;
  if (spec.columns) columns = spec.columns->ToJson();
  if (spec.calibration) calibration = spec.calibration->ToString();
  if (spec.names == nullptr || FindSetting(spec.settings, "subwords") == nullptr) return;
  words = spec.names->words.Serialize();
  tags = spec.names->tags.Serialize();
  tokenizer = TokenizerName(spec.names->tokenizer);
  if (words.size() + tags.size() > kMostNameBytes) words = tags = tokenizer = "";
}

std::optional<TextNames> Provenance::KeptNames() const {
  const std::optional<TokenizerKind> kind = TokenizerNamed(tokenizer);
  if (!kind) return std::nullopt;
  TextNames names{*kind, Vocabulary::Parse(words, "the snapshot's words"),
                  Vocabulary::Parse(tags, "the snapshot's tags")};
  return ChecksumOf(names) == vocabulary ? std::optional(std::move(names)) : std::nullopt;
}

std::string Provenance::ToJson() const {
  return nlohmann::json(*this).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Provenance Provenance::FromJson(std::string_view text) {
  return text.empty() ? Provenance{.of_first_release = true} : Parse<Provenance>(text);
}

void Provenance::ResumeFrom(std::string_view saved) {
  Provenance found = FromJson(saved);
  const auto compare = [](uint64_t& before, uint64_t now, std::string_view what) {
    if (before == 0) before = now;
    if (now == 0 || now == before) return;
    Fail<InputError>("the snapshot is of {}; give those, or another $snapshot_dir", what);
  };
  compare(found.vocabulary, vocabulary,
          columns.empty() ? "training data with other words or tags"
                          : "training data with other columns");
  compare(found.test_rows, test_rows,
          Spell("a job whose $target_accuracy was for other test data"));
  *this = std::move(found);
}

}  // namespace rowhouse
