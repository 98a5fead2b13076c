#include "worker/job/recipe.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "models/export/manifest.h"
#include "worker/job/batch_rule.h"
#include "worker/job/config.h"
#include "worker/job/resolve.h"

namespace rowhouse {
namespace {

// What is assumed where the trainers' rows differ.
constexpr uint64_t kUsualRows = 5000;
// Up to this width, axes cost no more than embeddings would. Beyond it a table of words may have so
// many floats, and one of subwords or bigrams half as many.
constexpr uint32_t kNarrow = 64;
constexpr uint64_t kMostAxisFloats = 32 << 20;

// For row-wise Adagrad, as if it summed a row's squares and a batch's gradients. An epsilon this
// large keeps the first steps of a rare feature in proportion to its gradient; with the usual tiny
// one, each feature learns its first row by heart.
struct AxisRule {
  double rate;
  double epsilon;
  const char* dropout;
};

AxisRule AxisRuleFor(Loss loss) {
  if (loss == Loss::kSquaredHinge) return {0.8, 1.5, "0.05"};
  return {3, 1, loss == Loss::kLogistic ? "0.2" : "0.3"};
}

// A user who gives one of these has the ranking losses in mind.
bool AsksForRanking(const JobConfig& config) {
  return config.loss.given() || config.emb_dim.given() || config.neg_size.given() ||
         config.margin.given() || config.optimizer.given() || config.base_lr.given();
}

// More rows need fewer passes, though not in proportion.
long PassesFor(uint64_t rows, double at_ten_thousand) {
  const double passes = at_ten_thousand * std::pow(1e4 / static_cast<double>(rows), 0.35);
  // An even number, where that matters little, so that going on from a model takes just half.
  return std::clamp(passes < 5 ? std::lround(passes) : 2 * std::lround(passes / 2), 2L, 20L);
}

std::string Rounded(double value) { return fmt::format("{:.3g}", value); }

}  // namespace

bool PresetTakesBag(const JobConfig& config) {
  return config.encoder.given() ? *config.encoder == "bag" : !*config.use_cuda;
}

RecipeBook::RecipeBook(const JobPlan& plan, const Dataset& data, uint64_t rows)
    : plan_(plan),
      rows_(rows != 0 ? rows : kUsualRows),
      tags_(data.tags),
      is_bag_(PresetTakesBag(*plan.config)) {
  const JobConfig& config = *plan.config;
  const auto fit = [&](uint64_t features) {
    return tags_ <= kNarrow || features * tags_ <= kMostAxisFloats;
  };
  // Noise would swamp the small steps of the axes.
  has_axes_ = HasAxes(config) || (is_bag_ && !AsksForRanking(config) && !plan.privacy.enabled() &&
                                  tags_ <= TagSpaceConfig::kMostEmbDim && fit(data.words));
  // A vocabulary has some four rows of subwords for each word, and a text a new bigram in four
  // places.
  const uint64_t bigrams = rows != 0 ? data.train.cells() / 4 : uint64_t{8} * data.words;
  affords_subwords_ = is_bag_ && data.names && !plan.hides_rows() &&
                      (!has_axes_ || fit(uint64_t{2} * 4 * data.words));
  affords_bigrams_ = is_bag_ && !plan.hides_rows() && (!has_axes_ || fit(2 * bigrams));
}

Recipe RecipeBook::Usual() const {
  const JobConfig& config = *plan_.config;
  const Loss usual = has_axes_ ? Loss::kSquaredHinge : Loss::kHardest;
  return {.loss = config.loss.given() ? LossNamed(*config.loss).value_or(usual) : usual,
          .bigrams = has_axes_ && affords_bigrams_,
          .subwords = has_axes_ && affords_subwords_};
}

Settings RecipeBook::ForJob(const Recipe& recipe) const {
  Settings settings = SettingsOf(recipe, rows_, plan_.batches_together());
  if (plan_.origin.model)
    SetSetting(settings, {"pass_num", std::to_string(NumberOf<int>(settings, "pass_num") / 2)});
  return settings;
}

Settings RecipeBook::ForTrial(const Recipe& recipe, uint64_t rows) const {
  return SettingsOf(recipe, rows, BatchesTogether());
}

Settings RecipeBook::SettingsOf(const Recipe& recipe, uint64_t rows,
                                BatchesTogether together) const {
  Settings settings = {{"encoder", is_bag_ ? "bag" : "conv"}, {"lr_decay", "1"}};
  const auto add = [&](const Settings& more) {
    settings.insert(settings.end(), more.begin(), more.end());
  };
  if (!is_bag_) {
    add({{"optimizer", "adagrad"},
         {"base_lr", Rounded(0.03 * recipe.rate)},
         {"emb_dim", "32"},
         {"hid_dim", "200"},
         {"win_size", "3"},
         {"batch_size", "32"},
         {"neg_size", "20"},
         {"margin", "0.4"},
         {"word_dropout", "0.1"},
         {"pass_num", std::to_string(PassesFor(rows, 10))}});
    return settings;
  }
  add({{"loss", std::string(LossName(recipe.loss))},
       {"ngrams", recipe.bigrams ? "2" : "1"},
       {"subwords", recipe.subwords ? "2,5" : "0"}});
  if (!has_axes_) {
    // More tags need more room to lie apart.
    const char* emb_dim = tags_ <= 8 ? "16" : tags_ <= 24 ? "32" : "64";
    add({{"optimizer", "adagrad"},
         {"base_lr", Rounded(0.05 * recipe.rate)},
         {"emb_dim", emb_dim},
         {"batch_size", "32"},
         {"neg_size", "200"},
         {"margin", "0.6"},
         {"word_dropout", "0.3"},
         {"pass_num", std::to_string(PassesFor(rows, 20))}});
    return settings;
  }
  // The words of a large batch share more subwords.
  const uint64_t whole =
      std::max(std::clamp<uint64_t>(rows / 32, 4, 128), std::min<uint64_t>(rows / 400, 512));
  const BatchChoice batch = ChooseBatch(*plan_.config, whole, together);
  const AxisRule rule = AxisRuleFor(recipe.loss);
  // With fewer passes, each must go further.
  const double haste = std::pow(std::clamp(static_cast<double>(rows) / 1e4, 0.1, 20.0), 0.15);
  const double root = std::sqrt(tags_);
  add({{"optimizer", "rowwise_adagrad"},
       {"base_lr", Rounded(rule.rate * recipe.rate * haste / root)},
       {"epsilon", Rounded(rule.epsilon / root / batch.in_a_step)},
       {"idf", "1"},
       {"batch_size", std::to_string(batch.batch_size)},
       {"word_dropout", rule.dropout},
       {"pass_num", std::to_string(PassesFor(rows, 6))}});
  return settings;
}

}  // namespace rowhouse
