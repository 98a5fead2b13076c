#include "models/tagspace/family.h"

#include <algorithm>

#include "models/export/model_writer.h"
#include "models/tagspace/cuda/cuda_tagspace.h"
#include "models/tagspace/saved_tagspace.h"
#include "ps/base/fail.h"

namespace rowhouse {
namespace {

TagSpaceConfig ConfigOf(const Settings& settings, const DataShape& shape = {}) {
  const auto is = [&](std::string_view name, std::string_view value) {
    const std::string* found = FindSetting(settings, name);
    return found != nullptr && *found == value;
  };
  TagSpaceConfig config{.words = shape.words, .tags = shape.tags};
  for (const auto& [name, size] : {std::pair("emb_dim", &config.emb_dim),
                                   {"hid_dim", &config.hid_dim},
                                   {"win_size", &config.win_size},
                                   {"neg_size", &config.neg_size},
                                   {"ngrams", &config.ngrams}}) {
    *size = NumberOf(settings, name, *size);
  }
  config.margin = NumberOf(settings, "margin", config.margin);
  config.word_dropout = NumberOf(settings, "word_dropout", config.word_dropout);
  if (is("encoder", "bag")) config.encoder = Encoder::kBag;
  if (const std::string* loss = FindSetting(settings, "loss"))
    config.loss = LossNamed(*loss).value_or(config.loss);
  if (config.has_axes()) config.emb_dim = config.tags;
  config.idf = is("idf", "1");
  return config;
}

TagSpaceConfig ConfigOf(const ModelSpec& spec) {
  TagSpaceConfig config = ConfigOf(spec.settings, spec.shape);
  if (const auto& subwords = SubwordsOf(spec)) config.subword_rows = subwords->rows();
  return config;
}

// Nothing is saved if the rows have one tag each and nothing was fitted: loading then takes the
// default for the loss.
std::optional<Calibration> CalibrationOf(const ModelSpec& spec) {
  if (spec.calibration || !spec.independent_tags) return spec.calibration;
  return UsualCalibration(ConfigOf(spec), /*independent=*/true);
}

class TrialSink final : public ModelSink {
 public:
  TrialSink(const ModelSpec& spec, std::unique_ptr<SavedModel>& result)
      : spec_(spec), manifest_{ConfigOf(spec)}, result_(result) {}

  void AppendHashedKeys(std::span<const Key> keys, uint64_t /*total*/) override {
    weights_.ngram_keys.insert(weights_.ngram_keys.end(), keys.begin(), keys.end());
  }

  void Append(size_t table, const TableView& view) override {
    weights_.Append(table, view, manifest_.config.emb_dim);
  }

  void Publish() override {
    const std::shared_ptr<const SubwordIndex>& subwords = SubwordsOf(spec_);
    if (subwords) weights_.FoldSubwords(*subwords, manifest_.config.emb_dim);
    result_ = std::make_unique<SavedTagSpace>(
        InferenceModel(manifest_, std::move(weights_), std::nullopt, subwords));
  }

 private:
  const ModelSpec& spec_;
  Manifest manifest_;
  TagSpaceWeights weights_;
  std::unique_ptr<SavedModel>& result_;
};

class TagSpaces final : public ModelFamily {
 public:
  std::vector<std::string_view> networks() const override { return {"tagspace"}; }
  InputKind input() const override { return InputKind::kText; }
  std::string_view settings() const override {
    return "emb_dim hid_dim win_size encoder ngrams subwords idf loss neg_size margin word_dropout "
           "class_weights pretrained_vectors";
  }

  ModelTraits TraitsOf(const Settings& settings) const override {
    const TagSpaceConfig config = ConfigOf(settings);
    const bool is_bag = config.encoder == Encoder::kBag;
    const std::string* weights = FindSetting(settings, "class_weights");
    const bool weighs_classes = weights != nullptr && *weights != "equal";
    return {.hashed_by = config.has_ngrams() ? "ngrams" : "",
            .cpu_only_by = is_bag           ? "encoder"
                           : weighs_classes ? "class_weights"
                                            : "",
            .has_preset = true,
            .takes_untagged_rows = is_bag};
  }

  std::string OpenGpus(uint32_t count) const override { return rowhouse::OpenGpus(count); }

  // It touches no GPU until it computes, so a scheduler needs none.
  std::unique_ptr<Model> Build(const ModelSpec& spec) const override {
    TagSpace on_cpu(ConfigOf(spec), spec.optimizer, spec.seed,
                    {SubwordsOf(spec), spec.tag_weights});
    if (spec.gpus > 0) return NewCudaTagSpace(std::move(on_cpu), {.devices = spec.gpus});
    return std::make_unique<TagSpace>(std::move(on_cpu));
  }

  uint64_t SavedBytes(const ModelSpec& spec) const override {
    return WeightsLayout(ConfigOf(spec.settings, spec.shape)).file_bytes;
  }
  std::unique_ptr<ModelSink> NewSink(const ModelSpec& spec, const Path& folder) const override {
    return std::make_unique<ModelWriter>(SystemDisk(), folder, ConfigOf(spec), spec.names,
                                         CalibrationOf(spec), SubwordsOf(spec));
  }

  std::unique_ptr<ModelSink> NewTrialSink(const ModelSpec& spec,
                                          std::unique_ptr<SavedModel>& result) const override {
    return std::make_unique<TrialSink>(spec, result);
  }

  std::unique_ptr<SavedModel> Open(const Path& folder) const override {
    return std::make_unique<SavedTagSpace>(InferenceModel(folder));
  }

  // A job's snapshot has its settings. One from `serve` has none, so the sizes come from its
  // tables.
  ModelSpec Recover(std::span<const TableSpec> tables, const Settings& job) const override {
    if (FindSetting(job, "encoder") != nullptr) return ModelFamily::Recover(tables, job);
    const auto find = [&](const TagSpaceConfig& like, size_t table) {
      const auto found =
          std::ranges::find(tables, TagSpace(like, {}, 0).Tables()[table].name, &TableSpec::name);
      return found != tables.end() ? *found : TableSpec{.rows = 2, .width = 1};
    };
    const TagSpaceConfig conv{.words = 2, .tags = 2};
    const TagSpaceConfig bag{.words = 2, .tags = 2, .encoder = Encoder::kBag, .ngrams = 2};
    const TableSpec words = find(conv, TagSpace::kTextEmb);
    ModelSpec spec{{{"emb_dim", std::to_string(words.width)}},
                   {static_cast<uint32_t>(words.rows),
                    static_cast<uint32_t>(find(conv, TagSpace::kTagEmb).rows)}};
    if (!find(bag, TagSpace::NgramTableOf(bag)).name.empty())
      Fail<InputError>("the snapshot has n-grams, but not from `train $ngrams`");
    if (tables.size() <= 2) {
      spec.settings.push_back({"encoder", "bag"});
      return spec;
    }
    const uint32_t window = std::max(1U, find(conv, TagSpace::kConvW).width / words.width);
    spec.settings.push_back({"hid_dim", std::to_string(find(conv, TagSpace::kConvB).width)});
    spec.settings.push_back({"win_size", std::to_string(window)});
    return spec;
  }
};

}  // namespace

const ModelFamily& TagSpaceFamily() {
  static const TagSpaces family;
  return family;
}

}  // namespace rowhouse
