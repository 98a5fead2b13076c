#include "models/click/click_computation.h"

#include <algorithm>
#include <cmath>

#include "ps/table/vector_math.h"

namespace rowhouse {
namespace {

// This many examples go through the layers at a time, which keeps their values in the cache.
constexpr size_t kSliceExamples = 66;

static_assert(ClickColumns::kMostEdges <= kEdgesOfAColumn);

void Transpose(const float* matrix, size_t rows, size_t columns, float* out) {
  constexpr size_t kBand = 16;
  for (size_t first = 0; first < rows; first += kBand) {
    for (size_t column = 0; column < columns; ++column) {
      for (size_t row = first; row < std::min(first + kBand, rows); ++row)
        out[column * rows + row] = matrix[row * columns + column];
    }
  }
}

}  // namespace

double LogLoss(float logit, bool is_positive) {
  return std::max(is_positive ? -logit : logit, 0.0F) + std::log(1 + std::exp(-std::abs(logit)));
}

float Sigmoid(float logit) { return 1 / (1 + std::exp(-logit)); }

ClickComputation::ClickComputation(const ClickModel& model)
    : model_(model),
      width_(model.config().width()),
      rows_(model.bins() * width_),
      of_bins_(rows_.size()),
      sums_(kSliceExamples * width_),
      deep_logits_(kSliceExamples) {
  for (uint32_t field = 0, bin = 0; const Column& column : model.config().columns->all) {
    if (column.has_number()) {
      numbers_.push_back({field, bin, static_cast<uint32_t>(column.bins() - 1)});
      edges_.insert(edges_.end(), column.edges.begin(), column.edges.end());
      edges_.resize(numbers_.size() * kEdgesOfAColumn, INFINITY);
    }
    field += column.is_field() ? 1 : 0;
    bin += column.bins();
  }
  for (const TableSpec& table :
       std::span(model.Tables()).subspan(model.first_layer(), model.layers()))
    layers_.push_back({.inputs = table.rows - 1,
                       .outputs = table.width,
                       .in = Floats(kSliceExamples * (table.rows - 1))});
  edges_below_.resize(numbers_.size());
}

void ClickComputation::NumberKeys(std::span<const Example> batch) {
  size_t features = 0;
  for (const Example& example : batch) features += example.features.size();
  all_keys_.resize(features);
  for (Key* next = all_keys_.data(); const Example& example : batch) {
    for (const Feature& feature : example.features) *next++ = feature.key;
  }
  const std::span<const Key> all = all_keys_;
  keys_.Number({&all, 1}, scratch_);
}

// The n items of a list each weigh 1 / sqrt(n), so that a long one does not drown the other fields.
Term* ClickComputation::AddFeatures(const Example& example, const uint32_t* indices,
                                    Term* next) const {
  const std::span<const Feature> features = example.features;
  const auto first_slot = static_cast<uint32_t>(model_.bins());
  bool has_list = false;
  for (uint32_t i = 0, before = UINT32_MAX; i < features.size(); before = features[i++].field) {
    next[i] = {first_slot + indices[i], features[i].field, 1};
    has_list |= features[i].field == before;
  }
  for (size_t i = 0; i < example.weights.size(); ++i) next[i].weight = example.weights[i];
  for (size_t first = 0, end = 1; has_list && example.weights.empty() && first < features.size();
       first = end++) {
    while (end < features.size() && next[end].field == next[first].field) ++end;
    const float weight = 1 / std::sqrt(static_cast<float>(end - first));
    for (size_t i = first; i < end; ++i) next[i].weight = weight;
  }
  return next + features.size();
}

Term* ClickComputation::AddNumbers(const Example& example, Term* next) {
  CountEdgesBelow(example.numbers, edges_.data(), edges_below_.data());
  for (size_t i = 0; const auto [field, first_bin, empty_bin] : numbers_) {
    // An empty cell is NaN, which counts no edges, so adding `empty_bin` selects its bin.
    *next++ = {first_bin + edges_below_[i] +
                   empty_bin * static_cast<uint32_t>(std::isnan(example.numbers[i])),
               field, 1};
    ++i;
  }
  return next;
}

void ClickComputation::Prepare(std::span<const Example> batch) {
  batch_ = batch;
  NumberKeys(batch);
  terms_.resize(all_keys_.size() + batch.size() * numbers_.size());
  bounds_.assign(1, 0);
  pair_scales_.clear();
  const uint32_t* indices = keys_.indices().data();
  for (Term* next = terms_.data(); const Example& example : batch) {
    next = AddNumbers(example, AddFeatures(example, indices, next));
    indices += example.features.size();
    bounds_.push_back(next - terms_.data());
    float squares = example.weights.empty() ? model_.table_squares() : 0;
    for (const float weight : example.weights) squares += weight * weight;
    pair_scales_.push_back(ClickModel::kFullPairsUpTo /
                           std::max(squares, ClickModel::kFullPairsUpTo));
  }
  logits_.resize(batch.size());
}

void ClickComputation::UseDenseTables(std::span<const TableView> parameters) {
  bias_ = parameters[ClickModel::kBias].dense[0];
  if (model_.bins() > 0)
    model_.SmoothBins(parameters[ClickModel::kBins].dense.data(), rows_.data());
  for (size_t table = model_.first_layer(); Layer & layer : layers_)
    layer.weights = parameters[table++].dense.data();
}

void ClickComputation::UseRows(std::span<const float* const> rows) {
  rows_.resize((model_.bins() + rows.size()) * width_);
  GatherRows(Precision::kFloat32, rows, width_, rows_.data() + model_.bins() * width_);
}

TermSlice ClickComputation::SliceAt(size_t first) const {
  const size_t examples = std::min(kSliceExamples, batch_.size() - first);
  return {terms_.data(),
          std::span(bounds_).subspan(first, examples + 1),
          &pair_scales_[first],
          rows_.data(),
          width_,
          model_.fields()};
}

void ClickComputation::Forward(const TermSlice& slice, float* logits) {
  const size_t examples = slice.examples();
  PoolTerms(slice, logits, sums_.data(), layers_.empty() ? nullptr : layers_[0].in.data());
  for (size_t i = 0; i < layers_.size(); ++i) {
    const Layer& layer = layers_[i];
    const bool is_hidden = i + 1 < layers_.size();
    LayerForward({examples, layer.inputs, layer.outputs}, layer.in.data(), layer.weights, is_hidden,
                 is_hidden ? layers_[i + 1].in.data() : deep_logits_.data());
  }
  for (size_t i = 0; i < examples; ++i)
    logits[i] += bias_ + (layers_.empty() ? 0 : deep_logits_[i]);
}

void ClickComputation::Backward(const TermSlice& slice, const float* of_logits,
                                std::span<Gradient> gradients) {
  const float* of_out = of_logits;
  for (size_t i = layers_.size(); i-- > 0;) {
    Layer& layer = layers_[i];
    const LayerShape shape{slice.examples(), layer.inputs, layer.outputs};
    AddLayerGradient(shape, layer.in.data(), of_out,
                     gradients[model_.first_layer() + i].values.data());
    LayerBackward(shape, of_out, layer.transposed.data(), i > 0 ? layer.in.data() : nullptr,
                  layer.of_in.data());
    of_out = layer.of_in.data();
  }
  ScatterTermGradients(slice, of_logits, sums_.data(), layers_.empty() ? nullptr : of_out,
                       {of_bins_.data(), gradients.back().values.data(), model_.bins()});
}

std::span<const float> ClickComputation::Logits(std::span<const float* const> rows) {
  UseRows(rows);
  for (size_t first = 0; first < batch_.size(); first += kSliceExamples)
    Forward(SliceAt(first), &logits_[first]);
  return logits_;
}

void ClickComputation::ClearGradients(std::span<Gradient> gradients) {
  for (size_t t = 0; t < gradients.size(); ++t) {
    const TableSpec& table = model_.Tables()[t];
    gradients[t].keys.clear();
    gradients[t].values.resize((table.rows != 0 ? table.rows : keys_.keys().size()) * table.width);
    std::ranges::fill(gradients[t].values, 0.0F);
  }
  std::ranges::fill(of_bins_, 0.0F);
  gradients.back().keys.assign(keys_.keys().begin(), keys_.keys().end());
}

Score ClickComputation::Run(std::span<const TableView> parameters, std::span<Gradient> gradients) {
  UseDenseTables(parameters);
  UseRows(parameters.back().rows);
  ClearGradients(gradients);
  for (Layer& layer : layers_) {
    layer.of_in.resize(layer.in.size());
    layer.transposed.resize(layer.inputs * layer.outputs);
    Transpose(layer.weights, layer.inputs, layer.outputs, layer.transposed.data());
  }
  Score score{.examples = batch_.size()};
  const float share = 1 / static_cast<float>(batch_.size());
  for (size_t first = 0; first < batch_.size(); first += kSliceExamples) {
    const TermSlice slice = SliceAt(first);
    Forward(slice, &logits_[first]);
    // Each logit is replaced by its gradient.
    for (size_t i = first; i < first + slice.examples(); ++i) {
      const bool is_positive = batch_[i].tags[0] != 0;
      score.loss += LogLoss(logits_[i], is_positive);
      score.correct += (logits_[i] > 0) == is_positive ? 1 : 0;
      logits_[i] = share * (Sigmoid(logits_[i]) - (is_positive ? 1.0F : 0.0F));
      gradients[ClickModel::kBias].values[0] += logits_[i];
    }
    Backward(slice, &logits_[first], gradients);
  }
  if (model_.bins() > 0)
    model_.SmoothBins(of_bins_.data(), gradients[ClickModel::kBins].values.data());
  return score;
}

}  // namespace rowhouse
