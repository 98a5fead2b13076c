#include "worker/job/origin.h"

#include <filesystem>
#include <string>

#include "models/export/manifest.h"
#include "models/export/model_dir.h"
#include "models/families.h"
#include "ps/base/fail.h"
#include "ps/snapshot/gathered.h"
#include "worker/federated/provenance.h"
#include "worker/job/config.h"
#include "worker/job/resolve.h"

namespace rowhouse {
namespace {

std::shared_ptr<const SavedModel> OpenFirstModel(const JobConfig& config) {
  config.pretrained_vectors.RefuseIfGiven(
      Spell("the model of $init_from has vectors of its own; give only one of the two"));
  std::error_code error;
  if (!is_directory(Path(*config.init_from), error))
    config.init_from.Refuse("no such folder; give one that `rowhouse train` saved");
  const Path folder = ResolveModel(*config.init_from);
  const bool is_overwritten = equivalent(folder / "..", *config.model_dir, error);
  if (is_overwritten && !config.snapshot_dir->empty())
    config.init_from.Refuse(Spell(
        "a resumed job would find it overwritten; with $snapshot_dir, give another $model_dir"));
  std::shared_ptr<const SavedModel> model = OpenModel(folder);
  const bool takes_numbers = model->shape().input.has_value();
  if (takes_numbers != config.data_dir.given() &&
      (config.input.given() || !config.reader_endpoints.given())) {
    config.init_from.Refuse(Spell(
        "its network, {}, takes {}; give a model that was trained on data like these",
        ReadNetworkName(folder / kManifestFile), takes_numbers ? "images or numbers" : "text"));
  }
  if (config.input.given() && model->names() == nullptr && !model->columns())
    config.init_from.Refuse(
        "it knows ids but no words; give it the id files that it was trained on");
  return model;
}

// As if the user had given it, so that the preset leaves it alone.
void Require(JobConfig& config, const Setting& needed, std::string_view source) {
  AnyOption& option = config.all[needed.name];
  if (option.given() && option.text() != needed.value)
    option.Refuse(Spell("that of ${} is {}; leave the flag out", source, needed.value));
  option.Parse(needed.value);
}

}  // namespace

std::vector<TableValues> JobOrigin::WeightsFor(const ModelSpec& spec) const {
  if (model) return model->WeightsFor(spec);
  if (spec.names == nullptr)
    Fail<InputError>(
        "$pretrained_vectors needs words, and only ids are known; give files that `rowhouse "
        "prepare` wrote");
  return vectors->WeightsFor(*spec.names);
}

void JobOrigin::Impose(JobConfig& config) const {
  if (first_release_job) config.tokenizer.SetDefault("unicode");
  if (!has_weights()) return;
  const std::string_view source = model ? "init_from" : "pretrained_vectors";
  Settings needed = model ? model->settings() : Settings();
  if (!model) needed.push_back({"emb_dim", std::to_string(vectors->width())});
  if (FindSetting(needed, "emb_dim") != nullptr && HasAxes(config))
    config.loss.Refuse(Spell(
        "it gives each tag an axis, which the vectors of ${} lack; leave the flag out", source));
  if (*config.secure_aggregation && NumberOf<int>(needed, "ngrams") > 1)
    config.init_from.Refuse(Spell(
        "its n-grams cannot be masked; for $secure_aggregation, start from a model of $ngrams=1"));
  for (const Setting& setting : needed) {
    if (setting.name != "tokenizer" || config.input.given()) Require(config, setting, source);
  }
}

std::optional<Settings> FirstReleaseJobIn(const Path& snapshot_dir) {
  std::error_code as_if_absent;
  if (!is_directory(snapshot_dir, as_if_absent)) return std::nullopt;
  try {
    for (const FoundSnapshot& found : FindSnapshotsAt(snapshot_dir)) {
      if (!found.contents || !found.path.parent_path().filename().native().starts_with("server_"))
        continue;
      const SnapshotLabel& label = found.contents->label;
      if (Provenance::FromJson(label.appendix).of_first_release) return label.job;
    }
  } catch (const Error&) {
    // The folder's owner meets the same trouble, and says what it means.
  }
  return std::nullopt;
}

JobOrigin ReadOrigin(const JobConfig& config) {
  JobOrigin origin{.first_release_job = FirstReleaseJobIn(*config.snapshot_dir)};
  if (config.init_from.changed()) {
    origin.model = OpenFirstModel(config);
  } else if (config.pretrained_vectors.changed()) {
    if (config.data_dir.given()) config.pretrained_vectors.Refuse("that is for text");
    origin.vectors =
        std::make_shared<WordVectors>(*config.pretrained_vectors, TextOptionsOf(config).tokenizer);
    if (origin.vectors->width() > TagSpaceConfig::kMostEmbDim)
      config.pretrained_vectors.Refuse(
          fmt::format("its vectors have {} components; give ones of {} at most",
                      origin.vectors->width(), TagSpaceConfig::kMostEmbDim));
  }
  return origin;
}

}  // namespace rowhouse
