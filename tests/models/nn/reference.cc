#include "tests/models/nn/reference.h"

#include <algorithm>
#include <cmath>
#include <eigen3/Eigen/Core>

namespace rowhouse {
namespace {

// Between layers: a row for each position, and a column for each channel.
using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Index = Eigen::Index;

Matrix Reshaped(const Matrix& matrix, Index rows) {
  return Eigen::Map<const Matrix>(matrix.data(), rows, matrix.size() / rows);
}

Matrix TableOf(const std::vector<float>& values, Index rows) {
  Matrix table(rows, std::ssize(values) / rows);
  std::ranges::copy(values, table.data());
  return table;
}

Matrix InputOf(const Net& net, const Example& example) {
  const InputShape& shape = net.config().input;
  const Index channels = net.layers().front().input.channels;
  Matrix planes(channels, shape.values() / channels);
  for (size_t i = 0; i < shape.values(); ++i) {
    planes(i) =
        shape.value == InputShape::Value::kFloat ? example.numbers[i] : example.pixels[i] / 255.0;
  }
  return planes.transpose();
}

// Calls visit(output position, place in its window, input position), where that is in the image.
template <typename Visitor>
void ForEachWindow(const LayerSpec& layer, const Visitor& visit) {
  const bool pools = layer.kind == LayerKind::kMaxPool;
  const Index side = layer.window;
  const Index stride = pools ? side : 1;
  const Index padding = pools ? 0 : side / 2;
  for (Index to = 0; to < Index{layer.output.height} * layer.output.width; ++to) {
    for (Index place = 0; place < side * side; ++place) {
      const Index y = to / layer.output.width * stride + place / side - padding;
      const Index x = to % layer.output.width * stride + place % side - padding;
      if (y < 0 || y >= layer.input.height || x < 0 || x >= layer.input.width) continue;
      visit(to, place, y * layer.input.width + x);
    }
  }
}

// For a layer with weights: what each row of the output is made from.
Matrix Windows(const LayerSpec& layer, const Matrix& x) {
  if (layer.kind == LayerKind::kDense) return Reshaped(x, 1);
  Matrix windows = Matrix::Zero(x.rows(), layer.weight_rows());
  ForEachWindow(layer, [&](Index to, Index place, Index from) {
    windows.block(to, place * x.cols(), 1, x.cols()) = x.row(from);
  });
  return windows;
}

Matrix Forward(const LayerSpec& layer, const Values& values, const Matrix& x) {
  if (layer.kind == LayerKind::kRelu) return x.cwiseMax(0);
  if (layer.kind == LayerKind::kMaxPool) {
    Matrix y = Matrix::Constant(layer.output.values() / x.cols(), x.cols(), -INFINITY);
    ForEachWindow(layer, [&](Index to, Index /*place*/, Index from) {
      y.row(to) = y.row(to).cwiseMax(x.row(from));
    });
    return y;
  }
  Matrix y = Windows(layer, x).lazyProduct(TableOf(values[layer.table], layer.weight_rows()));
  y.rowwise() += TableOf(values[layer.table + 1], 1).row(0);
  return y;
}

std::vector<double> ListOf(const Matrix& matrix) {
  return {matrix.data(), matrix.data() + matrix.size()};
}

// From the gradient g of y to that of x.
Matrix Backward(const LayerSpec& layer, const Values& values, const Matrix& x, const Matrix& y,
                Matrix g, PlainResult& result) {
  if (layer.kind == LayerKind::kRelu) return (x.array() > 0).select(g, 0);
  Matrix before = Matrix::Zero(x.rows(), x.cols());
  if (layer.kind == LayerKind::kMaxPool) {
    // The first of equal maxima takes it all.
    ForEachWindow(layer, [&](Index to, Index /*place*/, Index from) {
      for (Index c = 0; c < x.cols(); ++c) {
        if (x(from, c) == y(to, c)) std::swap(before(from, c), g(to, c));
      }
    });
    return before;
  }
  result.gradients[layer.table] = ListOf(Windows(layer, x).transpose().lazyProduct(g));
  result.gradients[layer.table + 1] = ListOf(g.colwise().sum());
  const Matrix windows =
      g.lazyProduct(TableOf(values[layer.table], layer.weight_rows()).transpose());
  if (layer.kind == LayerKind::kDense) return Reshaped(windows, x.rows());
  ForEachWindow(layer, [&](Index to, Index place, Index from) {
    before.row(from) += windows.block(to, place * x.cols(), 1, x.cols());
  });
  return before;
}

}  // namespace

Values RandomValues(const Net& net, Random& random) {
  Values values;
  for (const TableSpec& spec : net.Tables()) {
    const float spread = spec.initializer.spread == 0 ? 0.1F : spec.initializer.spread;
    for (float& value : values.emplace_back(spec.rows * spec.width)) {
      value = spec.initializer.mean + random.Around(spread);
    }
  }
  return values;
}

std::vector<TableView> ViewsOf(const Values& values) {
  std::vector<TableView> views;
  for (const std::vector<float>& table : values) views.push_back({.dense = table});
  return views;
}

RandomBatch::RandomBatch(const NetConfig& config, size_t rows, Random& random)
    : labels(rows), numbers(rows), pixels(rows) {
  for (size_t row = 0; row < rows; ++row) {
    labels[row] = random.Below(config.classes);
    config.input.value == InputShape::Value::kFloat ? numbers[row].resize(config.input.values())
                                                    : pixels[row].resize(config.input.values());
    for (size_t i = 0; i + 1 < config.input.values(); ++i) {
      if (random.Below(3) != 0) continue;
      if (config.input.value == InputShape::Value::kFloat) {
        numbers[row][i] = random.Around(2);
      } else {
        pixels[row][i] = random.Below(256);
      }
    }
    examples.push_back({.tags = {&labels[row], 1}, .numbers = numbers[row], .pixels = pixels[row]});
  }
}

PlainResult PlainRun(const Net& net, const Values& values, const Example& example) {
  const std::vector<LayerSpec>& layers = net.layers();
  std::vector<Matrix> between = {InputOf(net, example)};
  for (const LayerSpec& layer : layers) between.push_back(Forward(layer, values, between.back()));
  const Matrix& logits = between.back();
  Matrix gradient = (logits.array() - logits.maxCoeff()).exp();
  gradient /= gradient.sum();
  PlainResult result{ListOf(logits), -std::log(gradient(example.tags[0])), {}};
  result.gradients.resize(values.size());
  gradient(example.tags[0]) -= 1;
  for (size_t i = layers.size(); i-- > 0;) {
    gradient = Backward(layers[i], values, between[i], between[i + 1], gradient, result);
  }
  return result;
}

Values PlainSum(const Net& net, const Values& values, std::span<const Example> batch, double factor,
                double clip) {
  Values sums;
  for (const std::vector<float>& table : values) sums.emplace_back(table.size());
  for (const Example& example : batch) {
    const PlainResult result = PlainRun(net, values, example);
    double square = 0;
    for (const std::vector<double>& table : result.gradients) {
      for (const double value : table) square += value * value;
    }
    const double scale = std::min(factor, clip / std::sqrt(square));
    for (size_t table = 0; table < sums.size(); ++table) {
      for (size_t i = 0; i < sums[table].size(); ++i)
        sums[table][i] += scale * result.gradients[table][i];
    }
  }
  return sums;
}

double RelativeError(std::span<const float> a, std::span<const float> b) {
  if (a.size() != b.size()) return INFINITY;
  double error = 0;
  double size = 1e-30;
  for (size_t i = 0; i < a.size(); ++i) {
    error += std::pow(a[i] - b[i], 2);
    size += std::pow(b[i], 2);
  }
  return std::sqrt(error / size);
}

}  // namespace rowhouse
