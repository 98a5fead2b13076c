#include "worker/federated/provenance.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "ps/base/fail.h"

namespace rowhouse {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Spending, rate, sigma, steps)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrainerRecord, rows, checksum, key, spent)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Provenance, vocabulary, epsilon_unknown, trainers)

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

std::string Provenance::ToJson() const { return nlohmann::json(*this).dump(); }

Provenance Provenance::FromJson(std::string_view text) {
  return text.empty() ? Provenance() : Parse<Provenance>(text);
}

void Provenance::ResumeWithVocabulary(uint64_t checksum) {
  if (vocabulary == 0) vocabulary = checksum;
  if (checksum == 0 || checksum == vocabulary) return;
  Fail<InputError>(
      "the snapshot is of training data with other words or tags; give those, or another "
      "--snapshot_dir");
}

void Provenance::Renumber(uint32_t trainer, uint64_t checksum) {
  const auto is_its = [&](const auto& entry) { return entry.second.checksum == checksum; };
  const auto own = trainers.find(trainer);
  if (checksum == 0 || (own != trainers.end() && is_its(*own))) return;
  const auto earlier = std::ranges::find_if(trainers, is_its);
  if (earlier == trainers.end()) return;
  if (own != trainers.end()) return std::swap(own->second, earlier->second);
  trainers[trainer] = std::move(trainers.extract(earlier).mapped());
}

}  // namespace rowhouse
