#include "tests/models/tagspace/network.h"

#include <eigen3/Eigen/Core>

#include "ps/base/random.h"

namespace rowhouse {
namespace {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Row = Eigen::RowVectorXd;
using Eigen::Index;
using Tables = std::vector<Matrix>;

Tables AsMatrices(const Network& network) {
  Tables tables;
  for (size_t table = 0; table < TagSpace::kTableCount; ++table) {
    const TableSpec& spec = network.model.Tables()[table];
    Matrix& matrix = tables.emplace_back(spec.rows, spec.width);
    std::ranges::copy(network.tables[table], matrix.data());
  }
  return tables;
}

// Calls visit(position, column, word) for each word of each window.
template <typename Visit>
void ForEachPlace(const Tables& tables, Ids text, const Visit& visit) {
  const Index emb_dim = tables[TagSpace::kTextEmb].cols();
  const Index window = tables[TagSpace::kConvW].cols() / emb_dim;
  for (Index position = 0; position < std::ssize(text); ++position) {
    for (Index place = 0; place < window; ++place) {
      const Index word = position + place - window / 2;
      if (word >= 0 && word < std::ssize(text)) visit(position, place * emb_dim, text[word]);
    }
  }
}

// Every layer's output, in the benchmark's order.
struct Layers {
  Layers(const Tables& tables, Ids text)
      : windows(Matrix::Zero(std::ssize(text), tables[TagSpace::kConvW].cols())) {
    ForEachPlace(tables, text, [&](Index position, Index column, Index word) {
      windows.row(position).segment(column, tables[TagSpace::kTextEmb].cols()) =
          tables[TagSpace::kTextEmb].row(word);
    });
    activations = windows.lazyProduct(tables[TagSpace::kConvW].transpose());
    activations = (activations.rowwise() + tables[TagSpace::kConvB].row(0)).array().tanh();
    // The maximum over no position is tanh(-infinity).
    hidden = Row::Constant(activations.cols(), -1);
    if (!text.empty()) hidden = activations.colwise().maxCoeff();
    vector = hidden.lazyProduct(tables[TagSpace::kFcW].transpose()) + tables[TagSpace::kFcB];
    const Matrix directions = tables[TagSpace::kTagEmb].rowwise().normalized();
    cosines = vector.normalized().lazyProduct(directions.transpose());
  }

  Matrix windows;
  Matrix activations;
  Row hidden;
  Row vector;
  Row cosines;
};

// The gradient of cos(a, b) for a.
Row CosineGradient(const Row& a, const Row& b) {
  return (b.normalized() - a.normalized().dot(b.normalized()) * a.normalized()) / a.norm();
}

// Adds the gradients of `factor` times the cosine with a tag.
void Backward(const Tables& tables, Ids text, const Layers& layers, Index tag, double factor,
              Tables& gradients) {
  const Row embedding = tables[TagSpace::kTagEmb].row(tag);
  gradients[TagSpace::kTagEmb].row(tag) += factor * CosineGradient(embedding, layers.vector);
  const Row vector = factor * CosineGradient(layers.vector, embedding);
  gradients[TagSpace::kFcB] += vector;
  gradients[TagSpace::kFcW] += vector.transpose().lazyProduct(layers.hidden);
  if (text.empty()) return;
  const Row hidden = vector.lazyProduct(tables[TagSpace::kFcW]);
  Matrix conv = Matrix::Zero(layers.activations.rows(), layers.activations.cols());
  for (Index filter = 0; filter < conv.cols(); ++filter) {
    Index winner = 0;
    const double maximum = layers.activations.col(filter).maxCoeff(&winner);
    conv(winner, filter) = hidden(filter) * (1 - maximum * maximum);
  }
  gradients[TagSpace::kConvB] += conv.colwise().sum();
  gradients[TagSpace::kConvW] += conv.transpose().lazyProduct(layers.windows);
  const Matrix windows = conv.lazyProduct(tables[TagSpace::kConvW]);
  ForEachPlace(tables, text, [&](Index position, Index column, Index word) {
    gradients[TagSpace::kTextEmb].row(word) += windows.row(position).segment(column, vector.size());
  });
}

}  // namespace

Network::Network(const TagSpaceConfig& config, uint64_t seed) : model(config, Optimizer(), seed) {
  Random random(seed);
  for (const TableSpec& spec : model.Tables()) {
    const float spread = spec.initializer.spread > 0 ? spec.initializer.spread : 0.1F;
    for (float& value : tables.emplace_back(spec.rows * spec.width)) value = random.Around(spread);
  }
}

std::vector<const float*> Network::Rows(size_t table, std::span<const Key> keys) const {
  std::vector<const float*> rows;
  for (const Key key : keys) rows.push_back(&tables[table].at(key * model.Tables()[table].width));
  return rows;
}

std::vector<double> Network::PlainCosines(Ids text) const {
  const Layers layers(AsMatrices(*this), text);
  return {layers.cosines.begin(), layers.cosines.end()};
}

Network::Step Network::PlainStep(std::span<const Example> batch) const {
  const Tables weights = AsMatrices(*this);
  Tables gradients = weights;
  for (Matrix& gradient : gradients) gradient.setZero();
  Step step;
  for (const Example& example : batch) {
    const Layers layers(weights, example.words);
    const Index own = example.tags[0];
    Row others = layers.cosines;
    others(own) = -2;
    Index hardest = 0;
    const double lead = layers.cosines(own) - others.maxCoeff(&hardest);
    const double hinge = std::max(0.0, model.config().margin - lead);
    step.score += {.examples = 1, .loss = hinge, .correct = lead > 0 ? 1U : 0U};
    if (hinge == 0) continue;
    const double share = 1.0 / static_cast<double>(batch.size());
    Backward(weights, example.words, layers, own, -share, gradients);
    Backward(weights, example.words, layers, hardest, share, gradients);
  }
  for (const Matrix& gradient : gradients) {
    step.gradients.emplace_back(gradient.data(), gradient.data() + gradient.size());
  }
  return step;
}

}  // namespace rowhouse
