// The click models' kernels on each instruction set, against their formula and finite differences.
#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "models/click/click_computation.h"
#include "models/click/click_scorer.h"
#include "ps/base/random.h"
#include "tests/support/instruction_sets.h"

namespace rowhouse {
namespace {

using Doubles = std::vector<double>;

// A model with random weights, and a batch for it.
class ClickCase {
 public:
  ClickCase(uint32_t factors, uint32_t hidden, size_t examples, bool is_sparse)
      : random_(factors + hidden),
        model_({ColumnsOf(is_sparse), factors, hidden}, {}, 0),
        computation_(model_) {
    for (size_t i = 0; i < examples; ++i) AddExample(is_sparse);
    computation_.Prepare(batch_.examples());
    for (const TableSpec& table : model_.Tables()) {
      Doubles& values =
          weights_.emplace_back((table.rows != 0 ? table.rows : keys().size()) * table.width);
      for (double& value : values) value = (random_.Unit() - 0.5F) * 0.6F;
    }
  }

  std::vector<Doubles>& weights() { return weights_; }

  Score Run(std::vector<Gradient>& gradients) {
    std::vector<Floats> floats(weights_.size());
    std::vector<TableView> views(weights_.size());
    for (size_t t = 0; t < views.size(); ++t)
      views[t].dense = floats[t] = Floats(weights_[t].begin(), weights_[t].end());
    std::vector<const float*> rows(keys().size());
    for (size_t key = 0; key < rows.size(); ++key) rows[key] = &floats.back()[key * width()];
    views.back() = {.rows = rows};
    gradients.resize(views.size());
    return computation_.Run(views, gradients);
  }

  // By the formula in docs/clicks.md.
  double MeanLoss() const {
    double loss = 0;
    for (const Example& example : batch_.examples()) {
      const double logit = Logit(example);
      loss += std::log1p(std::exp(example.tags[0] != 0 ? -logit : logit));
    }
    return loss / static_cast<double>(batch_.examples().size());
  }

 private:
  struct PlainTerm {
    size_t field;
    double weight;
    Doubles row;
  };

  static std::shared_ptr<const ClickColumns> ColumnsOf(bool is_sparse) {
    ClickColumns columns{.all = {{"label", ColumnKind::kLabel}, {"a"}, {"b", ColumnKind::kList}}};
    if (!is_sparse) {
      columns.all.push_back(
          {.name = "c", .kind = ColumnKind::kNumberAndId, .edges = {0.2F, 0.4F, 0.6F, 0.8F}});
      columns.all.push_back({.name = "d", .kind = ColumnKind::kNumber, .edges = {0.5F}});
    }
    return std::make_shared<ClickColumns>(columns);
  }

  void AddExample(bool is_sparse) {
    std::vector<Feature> features;
    for (uint32_t field = 0; field < (is_sparse ? 2 : 3); ++field) {
      for (uint64_t items = field == 1 ? 1 + random_.Below(4) : 1; items > 0; --items)
        features.push_back({Mix(field, random_.Below(6)), field});
    }
    std::vector<float> values(is_sparse ? features.size() : 2);
    for (float& value : values)
      value = is_sparse ? 3 * random_.Unit() - 1 : random_.Below(5) == 0 ? NAN : random_.Unit();
    const auto tag = static_cast<uint32_t>(random_.Below(2));
    Example example{.tags = {&tag, 1}, .features = features};
    (is_sparse ? example.weights : example.numbers) = values;
    batch_.Add(example);
  }

  std::span<const Key> keys() const { return computation_.Keys(0); }
  size_t width() const { return model_.config().width(); }

  Doubles BinRow(const Column& column, size_t first_bin, float value) const {
    const size_t ordered = column.edges.size() + 1;
    const size_t bin = std::isnan(value)
                           ? ordered
                           : std::ranges::lower_bound(column.edges, value) - column.edges.begin();
    const double reach = 0.05 * static_cast<double>(ordered);
    Doubles row(width());
    for (size_t other = 0; other <= ordered; ++other) {
      double share = bin == other ? 1 : 0;
      if (bin < ordered && other < ordered) {
        const double distance = std::abs(static_cast<double>(bin) - static_cast<double>(other));
        share = 0.3 * share + 2.2 / (1 + 2 * reach) * std::pow(reach / (1 + reach), distance);
      }
      for (size_t i = 0; i < width(); ++i)
        row[i] += share * weights_[ClickModel::kBins][(first_bin + other) * width() + i];
    }
    return row;
  }

  std::vector<PlainTerm> TermsOf(const Example& example) const {
    std::vector<PlainTerm> terms;
    std::map<uint32_t, double> items;
    for (const Feature feature : example.features) ++items[uint32_t{feature.field}];
    for (size_t i = 0; const Feature feature : example.features) {
      const double* row =
          &weights_
               .back()[(std::ranges::find(keys(), Key{feature.key}) - keys().begin()) * width()];
      const double weight = example.weights.empty() ? 1 / std::sqrt(items[uint32_t{feature.field}])
                                                    : example.weights[i++];
      terms.push_back({feature.field, weight, {row, row + width()}});
    }
    const std::vector<Column>& columns = model_.config().columns->all;
    for (size_t i = 0; i < example.numbers.size(); ++i)
      terms.push_back(
          {2 + i, 1, BinRow(columns[3 + i], i * columns[3].bins(), example.numbers[i])});
    return terms;
  }

  double Logit(const Example& example) const {
    const std::vector<PlainTerm> terms = TermsOf(example);
    double logit = weights_[ClickModel::kBias][0];
    double pairs = 0;
    double squares = 0;
    Doubles values(model_.fields() * width());
    for (const PlainTerm& term : terms) {
      logit += term.weight * term.row[0];
      squares += term.weight * term.weight;
      for (size_t i = 0; i < width(); ++i)
        values[term.field * width() + i] += term.weight * term.row[i];
      for (const PlainTerm* other = terms.data(); other != &term; ++other) {
        for (size_t i = 1; i < width(); ++i)
          pairs += term.weight * term.row[i] * other->weight * other->row[i];
      }
    }
    for (size_t layer = 0; layer < model_.layers(); ++layer) {
      const Doubles& matrix = weights_[model_.first_layer() + layer];
      Doubles out(matrix.size() / (values.size() + 1));
      values.push_back(1);
      for (size_t i = 0; i < matrix.size(); ++i)
        out[i % out.size()] += matrix[i] * values[i / out.size()];
      for (double& value : out) value = layer + 1 < model_.layers() ? std::max(value, 0.0) : value;
      values = out;
    }
    return logit + pairs * std::min(1.0, 4 / squares) + (model_.layers() > 0 ? values[0] : 0);
  }

  Random random_;
  ClickModel model_;
  ClickComputation computation_;
  Batch batch_;
  std::vector<Doubles> weights_;
};

using ClickKernels = InstructionSetTest;

INSTANTIATE_TEST_SUITE_P(, ClickKernels, InstructionSets(), InstructionSetName);

TEST_P(ClickKernels, GiveTheFormulasLossAndItsFiniteDifferences) {
  struct Sizes {
    uint32_t factors;
    uint32_t hidden;
    size_t examples;
    bool is_sparse;
  };
  for (const auto [factors, hidden, examples, is_sparse] : {Sizes{15, 64, 7, false},
                                                            {16, 115, 1, false},
                                                            {2, 5, 75, false},
                                                            {31, 0, 9, false},
                                                            {1, 1, 3, true},
                                                            {6, 20, 70, true}}) {
    SCOPED_TRACE(testing::Message() << factors << " factors, " << hidden << " hidden");
    ClickCase model(factors, hidden, examples, is_sparse);
    std::vector<Gradient> gradients;
    model.Run(gradients);  // The next run must overwrite these.
    EXPECT_NEAR(model.Run(gradients).loss / static_cast<double>(examples), model.MeanLoss(), 1e-4);
    Random random(1);
    for (size_t table = 0; table < gradients.size(); ++table) {
      Doubles& weights = model.weights()[table];
      ASSERT_EQ(gradients[table].values.size(), weights.size());
      for (int trial = 0; trial < 12; ++trial) {
        constexpr double kStep = 1e-7;
        const size_t i = trial == 0   ? weights.size() - 1
                         : trial == 1 ? 0
                                      : random.Below(weights.size());
        const double before = model.MeanLoss();
        weights[i] += kStep;
        const double slope = (model.MeanLoss() - before) / kStep;
        weights[i] -= kStep;
        EXPECT_NEAR(gradients[table].values[i], slope, 2e-5 + 1e-3 * std::abs(slope))
            << "table " << table << " at " << i;
      }
    }
  }
}

TEST(ClickScorer, GivesTheShareOfPairsInOrderWithTiesAsHalves) {
  Random random(3);
  ClickScorer scorer;
  std::array<std::vector<float>, 2> logits;
  for (int row = 0; row < 200; ++row) {
    const bool is_positive = row % 4 == 0;
    scorer.Add(logits[is_positive].emplace_back(random.Below(9) + (is_positive ? 2 : 0)),
               is_positive);
  }
  double wins = 0;
  for (const float positive : logits[1]) {
    for (const float negative : logits[0])
      wins += positive > negative ? 1 : positive == negative ? 0.5 : 0;
  }
  const ClickScores scores = scorer.Result();
  EXPECT_NEAR(scores.auc, wins / (50 * 150), 1e-12);
  EXPECT_NEAR(scores.constant_log_loss, -0.25 * std::log(0.25) - 0.75 * std::log(0.75), 1e-12);
}

}  // namespace
}  // namespace rowhouse
