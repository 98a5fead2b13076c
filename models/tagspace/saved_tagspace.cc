#include "models/tagspace/saved_tagspace.h"

#include <algorithm>
#include <string>

#include "models/export/evaluation.h"
#include "models/export/onnx.h"
#include "models/export/quantized.h"
#include "models/export/vec.h"
#include "ps/base/fail.h"
#include "ps/table/vector_math.h"

namespace rowhouse {
namespace {

// The rows of a larger vocabulary that starts with the same words, and so with the same n-grams.
// New words may part n-grams that shared a row, and then each part gets a share of it.
Floats SplitSubwordRows(const SubwordIndex& before, std::span<const float> values,
                        const SubwordIndex& after, size_t width) {
  constexpr uint32_t kNew = UINT32_MAX;
  std::vector<uint32_t> parent(after.rows(), kNew);
  std::vector<float> parts(before.rows());
  for (size_t ngram = 0; ngram < before.keys().size(); ++ngram) {
    const uint32_t row = before.rows_of_keys()[ngram];
    if (std::exchange(parent[after.rows_of_keys()[ngram]], row) == kNew) ++parts[row];
  }
  Floats split(after.rows() * width, 0);
  for (size_t row = 0; row < parent.size(); ++row) {
    if (parent[row] != kNew)
      Accumulate(1 / parts[parent[row]], values.subspan(parent[row] * width, width),
                 &split[row * width]);
  }
  return split;
}

}  // namespace

const std::shared_ptr<const SubwordIndex>& SubwordsOf(const ModelSpec& spec) {
  static const std::shared_ptr<const SubwordIndex> kNone;
  const std::string* text = FindSetting(spec.settings, "subwords");
  const SubwordLengths lengths =
      SubwordLengths::Parse(text != nullptr ? *text : "0").value_or(SubwordLengths());
  if (lengths.longest == 0) return kNone;
  if (spec.names == nullptr) {
    Fail<InputError>(
        "$subwords={}: that takes the words themselves, and only their ids are known; give the "
        "$vocab_text_path that `rowhouse prepare` wrote for these data, or a saved model's "
        "words.txt",
        lengths.ToString());
  }
  if (!spec.subwords || spec.subwords->lengths() != lengths)
    spec.subwords = std::make_shared<SubwordIndex>(spec.names->words, lengths);
  // Words may all be too short, or too long.
  return spec.subwords->rows() > 0 ? spec.subwords : kNone;
}

SavedModel::Description SavedTagSpace::Describe() const {
  using Value = Description::value_type::second_type;
  const TagSpaceConfig& config = model_.config();
  const Manifest& manifest = model_.manifest();
  // Empty, and not absent, as the epochs of a model_dir share their columns.
  const auto only = [&](Encoder encoder, const Value& value) {
    return config.encoder == encoder ? value : Value();
  };
  Description description = {
      {"encoder", std::string(EncoderName(config.encoder))},
      {"words", config.words},
      {"tags", config.tags},
      {"emb_dim", config.emb_dim},
      {"hid_dim", only(Encoder::kConv, config.hid_dim)},
      {"win_size", only(Encoder::kConv, config.win_size)},
      {"ngrams", only(Encoder::kBag, config.ngrams)},
      {"ngram_rows", only(Encoder::kBag, model_.ngram_keys().size())},
      {"tokenizer",
       names() != nullptr ? Value(std::string(TokenizerName(names()->tokenizer))) : Value()},
      {"bytes", manifest.weights.bytes}};
  const auto add_if = [&](bool applies, const char* name, std::string_view text) {
    if (applies) description.emplace_back(name, std::string(text));
  };
  const Calibration calibration = model_.calibration();
  add_if(config.subword_rows > 0, "subwords", manifest.subwords.ToString());
  add_if(config.loss != Loss::kHardest, "loss", LossName(config.loss));
  add_if(calibration.fitted, "calibration", calibration.independent ? "sigmoid" : "softmax");
  add_if(manifest.quantized_bytes != 0, "quantized", "int8");
  return description;
}

Settings SavedTagSpace::settings() const {
  const TagSpaceConfig& config = model_.config();
  Settings settings = {{"network", "tagspace"},
                       {"encoder", std::string(EncoderName(config.encoder))}};
  const auto add = [&](const char* name, uint32_t value) {
    settings.push_back({name, std::to_string(value)});
  };
  if (names() != nullptr)
    settings.push_back({"tokenizer", std::string(TokenizerName(names()->tokenizer))});
  // Among the ranking losses, a run may choose anew.
  config.has_axes() ? settings.push_back({"loss", std::string(LossName(config.loss))})
                    : add("emb_dim", config.emb_dim);
  if (config.encoder == Encoder::kBag) {
    add("ngrams", config.ngrams);
    add("idf", config.idf ? 1 : 0);
    settings.push_back({"subwords", model_.manifest().subwords.ToString()});
  } else {
    add("hid_dim", config.hid_dim);
    add("win_size", config.win_size);
  }
  return settings;
}

std::vector<TableValues> SavedTagSpace::WeightsFor(const ModelSpec& spec) const {
  const TagSpaceConfig& config = model_.config();
  TagSpaceWeights weights = model_.weights();
  if (config.subword_rows > 0) {
    const SubwordIndex& subwords = *SubwordsOf(spec);
    Floats& rows = weights.tables[TagSpace::kSubwordEmb];
    rows = SplitSubwordRows(model_.subwords(), rows, subwords, config.emb_dim);
    weights.FoldSubwords(subwords, config.emb_dim, -1);
  }
  std::vector<TableValues> tables;
  const WeightsLayout layout(config);
  for (const Tensor& tensor : layout.tensors) {
    tables.push_back({tensor.name, tensor.width, std::move(weights.tables[tables.size()])});
    if (tensor.hashed) tables.back().keys = weights.ngram_keys;
  }
  return tables;
}

Scores SavedTagSpace::Evaluate(const ExampleScan& scan, size_t k, bool ranks) {
  Evaluation evaluation(model_, {k, ranks});
  scan([&](const Example& example) { evaluation.Add(example); });
  return evaluation.Result();
}

bool SavedTagSpace::Export(ExportFormat format, const Path& out) const {
  if (format == ExportFormat::kVec) {
    PublishVec(SystemDisk(), out, model_);
  } else if (format == ExportFormat::kQuantized) {
    PublishQuantized(SystemDisk(), out, model_);
  } else {
    PublishFile(SystemDisk(), out,
                format == ExportFormat::kOnnx ? ToOnnx(model_) : ToOnnxOfText(model_));
  }
  return true;
}

}  // namespace rowhouse
