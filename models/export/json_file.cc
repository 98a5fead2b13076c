#include "models/export/json_file.h"

#include <nlohmann/json.hpp>
#include <utility>

#include "ps/base/fail.h"

namespace rowhouse {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kLargestFile = 1 << 14;

}  // namespace

JsonFile::JsonFile(const JsonFormat& format) : json_(std::make_unique<Json>()) {
  Set("/format", format.name);
  Set("/version", format.version);
}

JsonFile::JsonFile(const JsonFormat& format, Path file)
    : file_(std::move(file)), json_(std::make_unique<Json>()) {
  *json_ = Json::parse(ReadFile(file_, kLargestFile), nullptr, /*allow_exceptions=*/false);
  if (json_->is_discarded()) FailDamaged(file_, "not valid JSON");
  if (!Has("/format") || json_->at("format") != format.name) {
    Fail<InputError>("{}: not written by Rowhouse; give a folder that `rowhouse train` saved",
                     file_.string());
  }
  const uint64_t version = Number("/version");
  if (version == 0) FailDamaged(file_, "/version is 0");
  if (version > format.version) {
    Fail<InputError>("{}: format version {} is newer than {}, the last known here; update Rowhouse",
                     file_.string(), version, format.version);
  }
}

JsonFile::~JsonFile() = default;

void JsonFile::Set(const std::string& field, uint64_t value) {
  (*json_)[Json::json_pointer(field)] = value;
}

void JsonFile::Set(const std::string& field, std::string_view value) {
  (*json_)[Json::json_pointer(field)] = value;
}

std::string JsonFile::Serialize() const { return json_->dump(2) + '\n'; }

bool JsonFile::Has(const std::string& field) const {
  return json_->contains(Json::json_pointer(field));
}

uint64_t JsonFile::Number(const std::string& field, uint64_t most) const {
  if (!Has(field)) FailDamaged(file_, field + " is missing");
  const Json& value = json_->at(Json::json_pointer(field));
  if (!value.is_number_unsigned() || value.get<uint64_t>() > most) {
    FailDamaged(file_, fmt::format("{} is not a whole number from 0 to {}", field, most));
  }
  return value.get<uint64_t>();
}

std::string JsonFile::Text(const std::string& field) const {
  if (!Has(field)) FailDamaged(file_, field + " is missing");
  const Json& value = json_->at(Json::json_pointer(field));
  if (!value.is_string()) FailDamaged(file_, field + " is not a string");
  return value.get<std::string>();
}

void JsonFile::Set(const std::string& field, const Settings& texts) {
  for (const auto& [name, value] : texts) Set(fmt::format("{}/{}", field, name), value);
}

Settings JsonFile::Texts(const std::string& field) const {
  if (!Has(field)) FailDamaged(file_, field + " is missing");
  Settings texts;
  for (const auto& member : json_->at(Json::json_pointer(field)).items())
    texts.push_back({member.key(), Text(fmt::format("{}/{}", field, member.key()))});
  return texts;
}

std::string JsonString(std::string_view text) {
  return Json(text).dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

void FailDamaged(const Path& file, std::string_view cause) {
  Fail<InputError>("{}: {}; the model is damaged, so copy or train it again", file.string(), cause);
}

}  // namespace rowhouse
