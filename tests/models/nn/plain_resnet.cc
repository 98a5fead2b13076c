#include "tests/models/nn/plain_resnet.h"

#include <array>
#include <cmath>
#include <eigen3/Eigen/Core>

namespace rowhouse {
namespace {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Row = Eigen::RowVectorXd;
using Index = Eigen::Index;

// A row for each position of each example, and a column for each channel.
struct Images {
  Index height;
  Index width;
  Matrix values;
};

Images ImagesOf(const InputShape& shape, std::span<const Example> batch) {
  constexpr std::array kMean = {0.4914, 0.4822, 0.4465};
  constexpr std::array kDeviation = {0.2023, 0.1994, 0.2010};
  const Index plane = Index{shape.height} * shape.width;
  Matrix values(std::ssize(batch) * plane, shape.channels);
  for (Index row = 0; row < values.rows(); ++row) {
    const std::span pixels = batch[row / plane].pixels;
    for (Index c = 0; c < values.cols(); ++c) {
      const double value = pixels[c * plane + row % plane] / 255.0;
      values(row, c) = shape == kCifarShape ? (value - kMean[c]) / kDeviation[c] : value;
    }
  }
  return {shape.height, shape.width, values};
}

// Each layer takes the next tables.
class Walk {
 public:
  Walk(const Doubles& tables, bool training, PlainResnetResult& result)
      : tables_(tables), training_(training), result_(result) {}

  Eigen::Map<const Matrix> Next(Index columns) {
    const std::vector<double>& table = tables_.at(next_++);
    return {table.data(), std::ssize(table) / columns, columns};
  }

  Images ConvolveAndNormalise(const Images& x, Index side, Index filters, Index stride) {
    const auto weights = Next(filters);
    const Index channels = x.values.cols();
    Images y{(x.height - 1) / stride + 1, (x.width - 1) / stride + 1, {}};
    const Index plane = y.height * y.width;
    y.values.setZero(x.values.rows() / (x.height * x.width) * plane, filters);
    for (Index to = 0; to < y.values.rows(); ++to) {
      for (Index place = 0; place < side * side; ++place) {
        const Index down = to % plane / y.width * stride + place / side - side / 2;
        const Index right = to % y.width * stride + place % side - side / 2;
        if (down < 0 || down >= x.height || right < 0 || right >= x.width) continue;
        const Index from = (to / plane * x.height + down) * x.width + right;
        for (Index c = 0; c < channels; ++c) {
          const double value = x.values(from, c);
          if (value != 0) y.values.row(to) += value * weights.row(place * channels + c);
        }
      }
    }
    Normalise(y.values);
    return y;
  }

  void Rectify(Matrix& x) {
    result_.margin = std::min(result_.margin, x.cwiseAbs().minCoeff());
    x = x.cwiseMax(0);
  }

  Images Block(const Images& x, Index filters, Index stride) {
    Images y = ConvolveAndNormalise(x, 3, filters, stride);
    Rectify(y.values);
    y = ConvolveAndNormalise(y, 3, filters, 1);
    y.values += stride == 1 ? x.values : ConvolveAndNormalise(x, 1, filters, stride).values;
    Rectify(y.values);
    return y;
  }

 private:
  void Normalise(Matrix& x) {
    const auto count = static_cast<double>(x.rows());
    const Row scale = Next(x.cols());
    const Row shift = Next(x.cols());
    const Row running_mean = Next(x.cols());
    const Row running_variance = Next(x.cols());
    for (Index c = 0; c < x.cols(); ++c) {
      const double mean = training_ ? x.col(c).mean() : running_mean(c);
      x.col(c).array() -= mean;
      const double variance = training_ ? x.col(c).squaredNorm() / count : running_variance(c);
      x.col(c).array() = x.col(c).array() * (scale(c) / std::sqrt(variance + 1e-5)) + shift(c);
      if (!training_) continue;
      result_.statistics[next_ - 2].push_back(mean);
      result_.statistics[next_ - 1].push_back(variance * count / (count - 1));
    }
  }

  const Doubles& tables_;
  bool training_;
  PlainResnetResult& result_;
  size_t next_ = 0;
};

}  // namespace

Doubles DoublesOf(const std::vector<std::vector<float>>& tables) {
  Doubles doubles;
  for (const std::vector<float>& table : tables) doubles.emplace_back(table.begin(), table.end());
  return doubles;
}

PlainResnetResult PlainResnet(const NetConfig& config, const Doubles& tables,
                              std::span<const Example> batch, bool training) {
  PlainResnetResult result;
  Walk walk(tables, training, result);
  Images x = walk.ConvolveAndNormalise(ImagesOf(config.input, batch), 3, config.filters, 1);
  walk.Rectify(x.values);
  for (int block = 0; block < 8; ++block) {
    x = walk.Block(x, config.filters << (block / 2), block > 0 && block % 2 == 0 ? 2 : 1);
  }
  const auto weights = walk.Next(config.classes);
  const Row bias = walk.Next(config.classes);
  const Index plane = x.height * x.width;
  for (Index row = 0; row < std::ssize(batch); ++row) {
    const Row average = x.values.middleRows(row * plane, plane).colwise().mean();
    const Row logits = average.lazyProduct(weights) + bias;
    result.logits.insert(result.logits.end(), logits.begin(), logits.end());
    result.loss += std::log(logits.array().exp().sum()) - logits(batch[row].tags[0]);
  }
  result.loss /= static_cast<double>(batch.size());
  return result;
}

}  // namespace rowhouse
