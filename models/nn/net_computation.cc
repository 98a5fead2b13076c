#include "models/nn/net_computation.h"

#include <glog/logging.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

#include "models/nn/elementwise.h"
#include "models/nn/softmax.h"
#include "ps/base/bytes.h"
#include "ps/base/fail.h"
#include "ps/table/vector_math.h"

namespace rowhouse {
namespace {

size_t OutputValues(const std::vector<LayerSpec>& layers) {
  size_t values = 0;
  for (const LayerSpec& layer : layers) {
    values += layer.branch.empty() ? layer.output.values()
                                   : OutputValues(layer.branch) + OutputValues(layer.shortcut);
  }
  return values;
}

// Enough examples to be worth a sweep over the weights, and few enough to stay in the cache. Batch
// norm wants a training batch whole, as far as memory allows.
size_t SliceRows(const Net& net, bool training) {
  constexpr size_t kMostRows = 256;
  size_t most_values = 1 << 22;
  if (NormalisesBatches(net.config().kind)) most_values = training ? 1 << 28 : 1 << 25;
  const size_t values = net.config().input.values() + OutputValues(net.layers());
  return std::bit_floor(std::clamp<size_t>(most_values / values, 1, kMostRows));
}

void Unpack(const InputShape& shape, const Example& example, float* values) {
  CHECK(shape.Fits(example));
  if (shape.value == InputShape::Value::kFloat) {
    std::memcpy(values, example.numbers.data(), example.numbers.size_bytes());
    return;
  }
  ScalePixels(example.pixels.data(), shape.values(), values);
  if (shape.value != InputShape::Value::kCifar) return;
  const size_t plane = size_t{shape.height} * shape.width;
  for (size_t channel = 0; channel < kCifarMean.size(); ++channel) {
    for (float& value : std::span(values + channel * plane, plane)) {
      value = (value - kCifarMean[channel]) / kCifarDeviation[channel];
    }
  }
}

// A batch's examples are scattered in memory, so the hardware does not prefetch them.
void Prefetch(const Example& example) {
  constexpr size_t kLineBytes = 64;
  const std::string_view bytes =
      example.pixels.empty() ? AsBytes(example.numbers) : AsBytes(example.pixels);
  for (size_t i = 0; i < bytes.size(); i += kLineBytes) __builtin_prefetch(&bytes[i]);
}

// The examples as the first layer takes them.
float* InputOf(const Net& net, std::span<const Example> examples, Scratch& scratch) {
  const Extent& extent = net.layers().front().input;
  const size_t positions = size_t{extent.height} * extent.width;
  const bool in_order =
      extent.order == ValueOrder::kPlanes || positions == 1 || extent.channels == 1;
  float* input = scratch.Take(examples.size() * extent.values());
  float* planes = scratch.Take(in_order ? 0 : extent.values());
  for (size_t row = 0; row < examples.size(); ++row) {
    if (row + 1 < examples.size()) Prefetch(examples[row + 1]);
    float* values = input + row * extent.values();
    Unpack(net.config().input, examples[row], in_order ? values : planes);
    if (in_order) continue;
    for (size_t position = 0; position < positions; ++position) {
      for (size_t channel = 0; channel < extent.channels; ++channel) {
        *values++ = planes[channel * positions + position];
      }
    }
  }
  return input;
}

// Scores an example, and turns its logits into probabilities.
Score SoftmaxLoss(uint32_t label, std::span<float> logits) {
  if (label >= logits.size()) return {.examples = 1};
  const bool is_best = std::ranges::max_element(logits) - logits.begin() == label;
  const float own = logits[label];
  const double loss = Softmax(logits) - own;
  return {1, loss, is_best && !std::isnan(loss)};
}

void Scale(float factor, std::span<float> values) {
  for (float& value : values) value *= factor;
}

void DropRowsOfZeros(size_t width, Gradient& gradient) {
  Floats& values = gradient.values;
  for (size_t row = 0; row < values.size() / width; ++row) {
    const float* from = &values[row * width];
    if (std::all_of(from, from + width, [](float value) { return value == 0; })) continue;
    std::memmove(&values[gradient.keys.size() * width], from, width * sizeof(float));
    gradient.keys.push_back(row);
  }
  values.resize(gradient.keys.size() * width);
}

}  // namespace

NetComputation::NetComputation(const Net& net)
    : net_(net),
      classes_(net.config().classes),
      training_rows_(SliceRows(net, /*training=*/true)),
      test_rows_(SliceRows(net, /*training=*/false)),
      layers_(NewSequence(net.layers())) {}

template <typename Visitor>
void NetComputation::ForEachSlice(std::span<const TableView> parameters, bool training,
                                  const Visitor& visit) {
  const std::vector<TableSpec>& tables = net_.Tables();
  CHECK_EQ(parameters.size(), tables.size());
  for (size_t table = 0; table < tables.size(); ++table) {
    CHECK_EQ(parameters[table].dense.size(), tables[table].rows * tables[table].width);
  }
  const size_t most = training ? training_rows_ : test_rows_;
  // A small last slice would give batch norm poor statistics.
  const bool evenly = training && NormalisesBatches(net_.config().kind);
  for (std::span<const Example> rest = batch_; !rest.empty();) {
    const size_t slices = (rest.size() + most - 1) / most;
    const auto examples = rest.first(evenly ? rest.size() / slices : std::min(most, rest.size()));
    rest = rest.subspan(examples.size());
    Scratch scratch;
    const float share = static_cast<float>(examples.size()) / static_cast<float>(batch_.size());
    const Slice slice{examples.size(), parameters, training, scratch, net_.threads(), share};
    visit(slice, examples, layers_->Forward(slice, InputOf(net_, examples, scratch)));
  }
}

Score NetComputation::Run(std::span<const TableView> parameters, std::span<Gradient> gradients) {
  const bool one_slice = batch_.size() <= training_rows_;
  const Score score = Train(parameters, std::nullopt, net_.names_rows() && one_slice, gradients);
  if (one_slice || !net_.names_rows()) return score;
  for (const LayerSpec& layer : net_.layers()) {
    if (layer.kind != LayerKind::kDense) continue;
    DropRowsOfZeros(layer.output.channels, gradients[layer.table]);
  }
  return score;
}

Score NetComputation::RunClipped(std::span<const TableView> parameters, float clip,
                                 std::span<Gradient> gradients) {
  if (const NetKind kind = net_.config().kind; NormalisesBatches(kind)) {
    Fail<InputError>(
        "the batch norm of {} mixes examples, so none has a gradient of its own to clip; use cnn",
        NetName(kind));
  }
  return Train(parameters, clip, /*names_rows=*/false, gradients);
}

Score NetComputation::Test(std::span<const TableView> parameters) {
  Score score;
  ForEachSlice(
      parameters, /*training=*/false, [&](const Slice& slice, auto examples, float* logits) {
        for (size_t row = 0; row < slice.rows; ++row) {
          score += SoftmaxLoss(examples[row].tags.front(), {logits + row * classes_, classes_});
        }
      });
  return score;
}

Floats NetComputation::Logits(std::span<const TableView> parameters) {
  Floats all;
  all.reserve(batch_.size() * classes_);
  ForEachSlice(parameters, /*training=*/false,
               [&](const Slice& slice, auto /*examples*/, float* logits) {
                 all.insert(all.end(), logits, logits + slice.rows * classes_);
               });
  return all;
}

Score NetComputation::Train(std::span<const TableView> parameters, std::optional<float> clip,
                            bool names_rows, std::span<Gradient> gradients) {
  // Those of each slice after the first.
  thread_local std::vector<Gradient> later;
  later.resize(gradients.size());
  Score score;
  ForEachSlice(parameters, /*training=*/true,
               [&](const Slice& slice, auto examples, float* values) {
                 const bool is_first = score.examples == 0;
                 // The logits become their own gradient.
                 for (size_t row = 0; row < slice.rows; ++row) {
                   const uint32_t label = examples[row].tags.front();
                   CHECK_LT(label, classes_);
                   score += SoftmaxLoss(label, {values + row * classes_, classes_});
                   values[row * classes_ + label] -= 1;
                 }
                 if (clip) {
                   Clip(slice, *clip, values);
                 } else {
                   Scale(1.0F / static_cast<float>(batch_.size()), {values, slice.rows * classes_});
                 }
                 layers_->Backward(slice, values,
                                   {.gradients = is_first ? gradients : later,
                                    .names_rows = names_rows,
                                    .input_gradient = false});
                 if (is_first) return;
                 for (size_t table = 0; table < gradients.size(); ++table) {
                   Accumulate(1, later[table].values, gradients[table].values.data());
                 }
               });
  return score;
}

// An example's gradient is linear in that of its logits, so one pass back measures it, and scaling
// the logits' then scales it all.
void NetComputation::Clip(const Slice& slice, float clip, float* gradient) {
  Scratch scratch;
  const std::span squares(scratch.Take<double>(slice.rows), slice.rows);
  std::ranges::fill(squares, 0);
  float* copy = scratch.Take(slice.rows * classes_);
  std::copy_n(gradient, slice.rows * classes_, copy);
  layers_->Backward(slice.With(scratch), copy, {.squares = squares, .input_gradient = false});
  for (size_t row = 0; row < slice.rows; ++row) {
    const double length = std::sqrt(squares[row]);
    if (length <= clip) continue;
    Scale(static_cast<float>(clip / length), {gradient + row * classes_, classes_});
  }
}

}  // namespace rowhouse
