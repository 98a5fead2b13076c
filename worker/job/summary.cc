#include "worker/job/summary.h"

#include <fmt/format.h>
#include <glog/logging.h>

#include <nlohmann/json.hpp>

#include "ps/base/clock.h"

namespace rowhouse {

void Summary::Privacy::Log() const {
  if (std::isnan(epsilon)) {
    LOG(WARNING) << "the privacy that these weights have spent is unknown, so none is reported: "
                    "the job went on from a snapshot of format 1, and the privacy_*.json files for "
                    "its data's path did not account for all steps of that";
    return;
  }
  LOG(INFO) << fmt::format("privacy spent: epsilon {:.4f} at delta {}, for one example", epsilon,
                           delta);
}

void Summary::Publish(const Path& file) const {
  if (!file.empty()) PublishFile(SystemDisk(), file, ToJson());
}

std::string Summary::ToJson() const {
  using Json = nlohmann::ordered_json;
  Json json = {
      {"examples", examples},           {"rows_skipped", rows_skipped},
      {"train_seconds", train_seconds}, {"cpu_seconds", CpuSeconds() - earlier_cpu_seconds},
      {"settings", Json::object()},     {"history", Json::array()}};
  for (const auto& [name, text] : settings) {
    const Json value = Json::parse(text, nullptr, false);
    json["settings"][name] = value.is_number() || value.is_boolean() ? value : Json(text);
  }
  const auto add_scores = [](const EpochRecord& epoch, Json& entry) {
    for (const auto& [name, value] : {std::pair("accuracy", epoch.accuracy),
                                      {"auc", epoch.auc},
                                      {"test_loss", epoch.test_loss},
                                      {"constant_loss", epoch.constant_loss},
                                      {"train_accuracy", epoch.train_accuracy}}) {
      if (!std::isnan(value)) entry[name] = value;
    }
  };
  for (const EpochRecord& pass : history) {
    Json entry = {{"index", pass.index}, {"loss", pass.loss}};
    add_scores(pass, entry);
    json["history"].push_back(entry);
  }
  for (const EpochRecord& round : rounds.value_or(std::vector<EpochRecord>())) {
    Json entry = {{"index", round.index}, {"loss", round.loss}};
    add_scores(round, entry);
    entry["trainers"] = round.trainers;
    entry["seconds"] = round.seconds;
    if (privacy) entry["epsilon"] = round.epsilon;
    json["history"].push_back(entry);
  }
  const auto add_bytes = [](const Traffic& bytes, Json& object) {
    object["bytes_worker_to_cluster"] = bytes.up[0];
    object["bytes_cluster_to_global"] = bytes.up[1];
    object["bytes_cluster_to_worker"] = bytes.down[0];
    object["bytes_global_to_cluster"] = bytes.down[1];
  };
  for (Json& entry : json["history"]) {
    const auto found = traffic.find(entry["index"]);
    if (traffic_in_history && found != traffic.end()) add_bytes(found->second, entry);
  }
  add_bytes(traffic.empty() ? Traffic() : traffic.rbegin()->second, json);
  if (rounds) json["rounds_to_target"] = reached_target ? Json(rounds->back().index) : Json();
  if (privacy) {
    json["epsilon"] = privacy->epsilon;
    json["delta"] = privacy->delta;
  }
  return json.dump(2) + "\n";
}

}  // namespace rowhouse
