#include "tools/train/summary.h"

#include <nlohmann/json.hpp>

#include "ps/base/clock.h"

namespace rowhouse {

std::string Summary::ToJson() const {
  using Json = nlohmann::ordered_json;
  Json json = {{"examples", examples},           {"rows_skipped", rows_skipped},
               {"train_seconds", train_seconds}, {"cpu_seconds", CpuSeconds()},
               {"settings", Json::object()},     {"history", Json::array()}};
  for (const auto& [name, text] : settings) {
    const Json value = Json::parse(text, nullptr, false);
    json["settings"][name] = value.is_number() || value.is_boolean() ? value : Json(text);
  }
  for (const Pass& pass : history) {
    Json entry = {{"index", pass.index}, {"loss", pass.loss}};
    if (!std::isnan(pass.accuracy)) entry["accuracy"] = pass.accuracy;
    json["history"].push_back(entry);
  }
  return json.dump(2) + "\n";
}

}  // namespace rowhouse
