#include "models/export/quantized.h"

#include <zlib.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <new>
#include <string>
#include <vector>

#include "models/export/safetensors.h"
#include "models/export/staged_model.h"
#include "models/tagspace/dense_math.h"
#include "ps/base/bytes.h"
#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "ps/table/vector_math.h"

namespace rowhouse {
namespace {

constexpr float kLargestCode = 127;
// A typical word's largest weight is this many quantisation steps.
constexpr float kStepsOfAWord = 6;
// The n-grams that are dropped, the weakest first, have this share of the sum of all their squares.
constexpr double kDroppedShare = 0.15;

std::string QuantizedHeader(uint64_t bytes) {
  SafetensorsHeader header;
  header.Add("quantized", "U8", std::to_string(bytes), bytes);
  return header.Serialize();
}

float LargestMagnitude(std::span<const float> row) {
  return std::abs(*std::max_element(row.begin(), row.end(),
                                    [](float a, float b) { return std::abs(a) < std::abs(b); }));
}

// An error costs the same in a weak row as in a strong one, so all words and n-grams share a step.
// It goes by the commonest words, which have been trained most.
float StepOf(const InferenceModel& model) {
  constexpr size_t kCommonest = 2000;
  const size_t width = model.config().emb_dim;
  std::vector<float> magnitudes(std::min<size_t>(model.config().words, kCommonest));
  for (size_t word = 0; word < magnitudes.size(); ++word)
    magnitudes[word] =
        LargestMagnitude(model.table(TagSpace::kTextEmb).subspan(word * width, width));
  std::ranges::sort(magnitudes);
  return magnitudes[magnitudes.size() / 2] / kStepsOfAWord;
}

void KeepStrongNgrams(const InferenceModel& model, std::vector<Key>& keys, Floats& values) {
  const size_t width = model.config().emb_dim;
  const auto row = [&](size_t i) { return model.ngram_table().subspan(i * width, width); };
  std::vector<float> squares(model.ngram_keys().size());
  double total = 0;
  for (size_t i = 0; i < squares.size(); ++i)
    total += squares[i] = Dot(row(i).data(), row(i).data(), width);
  std::vector<float> ascending = squares;
  std::ranges::sort(ascending);
  double dropped = 0;
  const auto weakest_kept = std::ranges::find_if(
      ascending, [&](float square) { return (dropped += square) > kDroppedShare * total; });
  for (size_t i = 0; i < squares.size() && weakest_kept != ascending.end(); ++i) {
    if (squares[i] < *weakest_kept) continue;
    keys.push_back(model.ngram_keys()[i]);
    values.insert(values.end(), row(i).begin(), row(i).end());
  }
}

// Appends the step of each row, and then all codes.
void AppendQuantized(std::span<const float> values, size_t width, float least_step,
                     std::string& bytes) {
  std::string codes;
  for (; !values.empty(); values = values.subspan(width)) {
    ThrowIfInterrupted();
    const float step =
        std::max({least_step, LargestMagnitude(values.first(width)) / kLargestCode, FLT_MIN});
    bytes += AsBytes(std::span(&step, 1));
    for (const float value : values.first(width))
      codes += static_cast<char>(std::lrint(value / step));
  }
  bytes += codes;
}

Floats TakeQuantized(const Tensor& tensor, std::string_view& bytes) {
  Floats values(tensor.values());
  const std::string_view codes = bytes.substr(tensor.rows * sizeof(float));
  for (size_t row = 0; row < tensor.rows; ++row) {
    const auto step = FromBytes<float>(&bytes[row * sizeof(float)]);
    for (size_t i = row * tensor.width; i < (row + 1) * tensor.width; ++i)
      values[i] = step * static_cast<float>(static_cast<int8_t>(codes[i]));
  }
  bytes = codes.substr(values.size());
  return values;
}

std::string Deflated(std::string_view bytes) {
  uLongf size = compressBound(bytes.size());
  std::string deflated(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(deflated.data()), &size,
               reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) != Z_OK)
    throw std::bad_alloc();
  deflated.resize(size);
  return deflated;
}

}  // namespace

void PublishQuantized(Disk& disk, const Path& folder, const InferenceModel& model) {
  Manifest manifest = model.manifest();
  std::vector<Key> keys;
  Floats ngrams;
  KeepStrongNgrams(model, keys, ngrams);
  manifest.ngram_rows = keys.size();

  std::string bytes(AsBytes(std::span(keys)));
  const float step = StepOf(model);
  const WeightsLayout layout(manifest.config, keys.size());
  for (size_t table = 0; table < layout.tensors.size(); ++table) {
    const Tensor& tensor = layout.tensors[table];
    // The convolution magnifies errors, and every text meets the tags. Those get all 8 bits.
    float least_step =
        manifest.config.encoder == Encoder::kConv || table == TagSpace::kTagEmb ? 0 : step;
    // Subwords serve only unknown words, and count for less.
    if (tensor.name == "subword_emb") least_step /= SubwordIndex::kWeight;
    AppendQuantized(tensor.hashed ? ngrams : model.table(table), tensor.width, least_step, bytes);
  }
  bytes = Deflated(bytes);

  StagedModel staged(disk, folder, model.names());
  staged.AppendBytes(QuantizedHeader(bytes.size()));
  staged.AppendBytes(bytes);
  manifest.quantized_bytes = bytes.size();
  manifest.weights = staged.weights();
  manifest.names = staged.names();
  staged.Publish(manifest.Serialize());
}

TagSpaceWeights ReadQuantized(CheckedFile& file, const Path& path, const Manifest& manifest) {
  const std::string header = QuantizedHeader(manifest.quantized_bytes);
  file.ExpectTensors(header, header.size() + manifest.quantized_bytes);
  const auto deflated = file.Read<std::string>(manifest.quantized_bytes);
  file.CheckHash();

  const WeightsLayout layout(manifest.config, manifest.ngram_rows);
  uLongf size = manifest.ngram_rows * sizeof(Key);
  for (const Tensor& tensor : layout.tensors) size += tensor.rows * sizeof(float) + tensor.values();
  // Deflate shrinks by this factor at most, so a wrong model.json cannot cause a huge allocation.
  constexpr size_t kBestDeflation = 1032;
  std::string inflated(size <= kBestDeflation * deflated.size() ? size : 0, '\0');
  uLongf got = inflated.size();
  if (uncompress(reinterpret_cast<Bytef*>(inflated.data()), &got,
                 reinterpret_cast<const Bytef*>(deflated.data()), deflated.size()) != Z_OK ||
      got != size)
    FailDamaged(path, fmt::format("not the tensors of the network in {}", kManifestFile));

  std::string_view bytes = inflated;
  TagSpaceWeights weights;
  for (; weights.ngram_keys.size() < manifest.ngram_rows; bytes.remove_prefix(sizeof(Key)))
    weights.ngram_keys.push_back(FromBytes<Key>(bytes.data()));
  for (size_t table = 0; table < layout.tensors.size(); ++table) {
    weights.tables[table] = TakeQuantized(layout.tensors[table], bytes);
    if (!AllFinite(weights.tables[table]))
      FailDamaged(path, layout.tensors[table].name + " is not finite");
  }
  return weights;
}

}  // namespace rowhouse
