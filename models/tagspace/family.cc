#include "models/tagspace/family.h"

#include <algorithm>

#include "models/export/evaluation.h"
#include "models/export/model_writer.h"
#include "models/export/onnx.h"
#include "models/export/vec.h"
#include "models/tagspace/cuda/cuda_tagspace.h"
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
  if (is("loss", "warp")) config.loss = Loss::kWarp;
  if (is("loss", "softmax")) config.loss = Loss::kSoftmax;
  return config;
}

class OpenTagSpace final : public SavedModel {
 public:
  explicit OpenTagSpace(const Path& folder) : model_(folder), ranker_(model_) {}

  DataShape shape() const override { return {model_.config().words, model_.config().tags}; }
  const TextNames* names() const override { return model_.names(); }

  Description Describe() const override {
    using Value = Description::value_type::second_type;
    const TagSpaceConfig& config = model_.config();
    // Empty, and not absent, as the epochs of a model_dir share their columns.
    const auto only = [&](Encoder encoder, uint64_t size) {
      return config.encoder == encoder ? Value(size) : Value();
    };
    return {{"encoder", std::string(EncoderName(config.encoder))},
            {"words", config.words},
            {"tags", config.tags},
            {"emb_dim", config.emb_dim},
            {"hid_dim", only(Encoder::kConv, config.hid_dim)},
            {"win_size", only(Encoder::kConv, config.win_size)},
            {"ngrams", only(Encoder::kBag, config.ngrams)},
            {"ngram_rows", only(Encoder::kBag, model_.ngram_keys().size())},
            {"tokenizer",
             names() != nullptr ? Value(std::string(TokenizerName(names()->tokenizer))) : Value()},
            {"bytes", WeightsLayout(config, model_.ngram_keys().size()).file_bytes}};
  }

  void Rank(std::span<const Example> batch, size_t k, const RankVisitor& visit) override {
    texts_.Clear();
    for (const Example& example : batch) texts_.Add(example.words);
    ranker_.Rank(texts_, k, visit);
  }

  Scores Evaluate(const ExampleScan& scan, size_t k, bool ranks) override {
    Evaluation evaluation(model_, {k, ranks});
    scan([&](const Example& example) { evaluation.Add(example); });
    return evaluation.Result();
  }

  bool Export(std::string_view format, const Path& file) const override {
    format == "vec" ? PublishVec(SystemDisk(), file, model_)
                    : PublishFile(SystemDisk(), file, ToOnnx(model_));
    return true;
  }

 private:
  InferenceModel model_;
  TagRanker ranker_;
  IdLists texts_;
};

class TagSpaces final : public ModelFamily {
 public:
  std::vector<std::string_view> networks() const override { return {"tagspace"}; }
  InputKind input() const override { return InputKind::kText; }
  std::string_view settings() const override {
    return "emb_dim hid_dim win_size encoder ngrams loss neg_size margin word_dropout";
  }

  ModelTraits TraitsOf(const Settings& settings) const override {
    const TagSpaceConfig config = ConfigOf(settings);
    return {.hashed_by = HasNgrams(config) ? "ngrams" : "",
            .cpu_only_by = config.encoder == Encoder::kBag ? "encoder" : "",
            .has_preset = true};
  }

  std::string OpenGpus(uint32_t count) const override { return rowhouse::OpenGpus(count); }

  // It touches no GPU until it computes, so a scheduler needs none.
  std::unique_ptr<Model> Build(const ModelSpec& spec) const override {
    TagSpace on_cpu(ConfigOf(spec.settings, spec.shape), spec.optimizer, spec.seed);
    if (spec.gpus > 0) return NewCudaTagSpace(std::move(on_cpu), {.devices = spec.gpus});
    return std::make_unique<TagSpace>(std::move(on_cpu));
  }

  uint64_t SavedBytes(const ModelSpec& spec) const override {
    return WeightsLayout(ConfigOf(spec.settings, spec.shape)).file_bytes;
  }
  std::unique_ptr<ModelSink> NewSink(const ModelSpec& spec, const Path& folder) const override {
    return std::make_unique<ModelWriter>(SystemDisk(), folder, ConfigOf(spec.settings, spec.shape),
                                         spec.names);
  }
  std::unique_ptr<SavedModel> Open(const Path& folder) const override {
    return std::make_unique<OpenTagSpace>(folder);
  }

  // By the tables, since those of `serve` have no settings. Only their keys cannot tell how long
  // the n-grams were.
  ModelSpec Recover(std::span<const TableSpec> tables, const Settings& job) const override {
    const auto find = [&](const TagSpaceConfig& like, TagSpace::Table table) {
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
    const bool has_ngrams = !find(bag, TagSpace::kNgramEmb).name.empty();
    if (has_ngrams && NumberOf<uint32_t>(job, "ngrams") < 2)
      Fail<InputError>("the snapshot has n-grams, but not from `train $ngrams`");
    if (has_ngrams) spec.settings.push_back({"ngrams", *FindSetting(job, "ngrams")});
    if (has_ngrams || tables.size() <= 2) {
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
