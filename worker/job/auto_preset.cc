#include "worker/job/auto_preset.h"

#include <glog/logging.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "ps/base/fail.h"
#include "worker/job/baseline.h"
#include "worker/job/click_preset.h"
#include "worker/job/recipe.h"
#include "worker/job/resolve.h"
#include "worker/job/trial.h"

namespace rowhouse {
namespace {

// With fewer held-out rows a score is noisy, so a few folds are pooled; with fewer still in a fold,
// nothing is tried.
constexpr uint64_t kEnoughHeldOut = 600;
constexpr uint32_t kMostFolds = 3;
constexpr uint64_t kLeastHeldOut = 30;
// Long texts may use up the budget with so few, which could not tell two recipes apart.
constexpr uint64_t kTellingHeldOut = 400;
// Subwords also serve misspelt and unseen words, which few held-out rows cannot show.
constexpr uint64_t kHeldOutToDropSubwords = 3000;
// In P@1: a gain that is worth having, and a loss that a simpler model may risk.
constexpr double kWorthwhile = 0.002;
constexpr double kTolerable = 0.001;

// Few TRAIN lines, so that what was recognised and chosen stays on the screen.
const Setting kFewLines = {"print_batch", "10000"};
// It travels with the choices, but is no setting.
constexpr const char* kCalibration = "calibration";

// By how much one model beat another on the same rows, and the standard error of that.
struct Lead {
  Lead(const TrialScores& one, const TrialScores& other) : gain(one.accuracy() - other.accuracy()) {
    double total = 0;
    for (size_t row = 0; row < one.hits.size(); ++row) {
      error += std::pow(one.hits[row] - other.hits[row], 2);
      total += one.weights[row];
    }
    error = std::sqrt(error) / total;
  }

  double gain;
  double error = 0;
};

JobPlan WithChoices(const JobPlan& plan, Settings choices, const Dataset& data) {
  choices.push_back(kFewLines);
  // FTRL computes its weights afresh from the rate, so a decay would take them all to zero.
  if (*plan.config->optimizer == "ftrl") SetSetting(choices, {"lr_decay", "0"});
  JobPlan chosen = WithDefaults(plan, choices);
  chosen.saves_each_pass = plan.config->pass_num.given() || data.test.has_value();
  for (const Setting& setting : chosen.settings) {
    if (FindSetting(choices, setting.name) != nullptr) chosen.chosen.push_back(setting);
  }
  return chosen;
}

// Changes the usual recipe one thing at a time, and keeps each change that held-out rows bear out.
class RecipeSearch {
 public:
  RecipeSearch(const JobPlan& plan, const Dataset& data, const RecipeBook& book,
               TrainCallbacks& callbacks)
      : plan_(plan), data_(data), book_(book), callbacks_(callbacks) {
    uint64_t cells = 0;
    for (uint32_t fold = 0; fold < kMostFolds && held_out_.rows() < kEnoughHeldOut; ++fold) {
      TrialData sample(data, fold);
      const RowCache& held_out = sample.data.test.value();
      if (held_out.rows() < kLeastHeldOut || sample.data.train.rows() == 0) break;
      held_out.Scan([&](const Example& row) {
        if (!row.tags.empty()) held_out_.Add(row);
      });
      folds_.push_back(std::move(sample));
      cells += folds_.back().data.train.cells();
      if (2 * cells > TrialData::kMostCells) break;
    }
  }

  // Nothing if there are too few rows to try anything.
  std::optional<JobPlan> Run() {
    if (held_out_.rows() == 0) return std::nullopt;
    Try(book_.Usual(), /*is_simpler=*/false);
    if (book_.is_bag() && (held_out_.rows() >= kTellingHeldOut || folds_.size() > 1)) {
      TryFeature(&Recipe::subwords,
                 book_.affords_subwords() &&
                     (!best_->recipe.subwords || held_out_.rows() >= kHeldOutToDropSubwords));
      TryLoss();
      TryRates();
      TryFeature(&Recipe::bigrams, book_.affords_bigrams());
    }
    if (plan_.trainer.team.member == 0) {
      LogBaseline(
          fmt::format("auto: on {} held-out training rows the best trial", held_out_.rows()),
          best_->last.accuracy(), held_out_, data_);
    }
    JobPlan chosen = WithChoices(plan_, book_.ForJob(best_->recipe), data_);
    if (best_->last.calibrator.rows() >= kLeastHeldOut)
      chosen.calibration = best_->last.calibrator.Fit(data_.independent_tags);
    return chosen;
  }

 private:
  struct Result {
    Recipe recipe;
    Settings settings{};
    // Early in the first fold, and at the end of all.
    TrialScores early{};
    TrialScores last{};
  };

  void TryFeature(bool Recipe::*feature, bool allowed) {
    Recipe recipe = best_->recipe;
    recipe.*feature = !(recipe.*feature);
    if (allowed) Try(recipe, /*is_simpler=*/!(recipe.*feature));
  }

  void TryLoss() {
    Recipe recipe = best_->recipe;
    const Loss other_axes = data_.independent_tags ? Loss::kLogistic : Loss::kMultinomial;
    recipe.loss = recipe.loss == Loss::kSquaredHinge ? other_axes : Loss::kSoftmax;
    if (!plan_.config->loss.given()) Try(recipe, /*is_simpler=*/false);
  }

  void TryRates() {
    const auto try_times = [&](double factor) {
      Recipe recipe = best_->recipe;
      recipe.rate *= factor;
      return Try(recipe, /*is_simpler=*/false);
    };
    try_times(2) ? try_times(2) : try_times(0.5);
  }

  // Returns whether it is the best from now on.
  bool Try(const Recipe& recipe, bool is_simpler) {
    Result result{recipe};
    const IsPromising is_promising = [&](const TrialScores& early) {
      result.early = early;
      if (!best_ || early.hits.empty()) return true;
      const Lead lead(early, best_->early);
      return lead.gain + lead.error >= (is_simpler ? -kTolerable : 0);
    };
    for (TrialData& fold : folds_) {
      const Settings defaults = book_.ForTrial(recipe, fold.data.train.rows());
      JobPlan trial = WithDefaults(plan_, defaults);
      // What the user has given may leave nothing to change.
      if (best_ && &fold == folds_.data() && trial.settings == best_->settings) return false;
      if (&fold == folds_.data()) result.settings = trial.settings;
      trial.trainer.seed = 1;
      trial.trainer.passes =
          std::min(trial.trainer.passes, NumberOf<uint32_t>(defaults, "pass_num"));
      if (!RunTrial(trial, fold, callbacks_, &fold == folds_.data() ? is_promising : nullptr,
                    result.last))
        return false;
    }
    if (best_) {
      const Lead lead(result.last, best_->last);
      const bool wins = is_simpler ? lead.gain - lead.error >= -kTolerable
                                   : lead.gain > std::max(kWorthwhile, lead.error);
      if (!wins) return false;
    }
    best_ = std::move(result);
    return true;
  }

  const JobPlan& plan_;
  const Dataset& data_;
  const RecipeBook& book_;
  TrainCallbacks& callbacks_;
  std::vector<TrialData> folds_;
  // Those of all folds that have tags.
  RowCache held_out_;
  std::optional<Result> best_;
};

JobPlan Choose(const JobPlan& plan, const Dataset& data, TrainCallbacks& callbacks) {
  if (plan.origin.first_release_job) {
    Settings chosen = *plan.origin.first_release_job;
    std::erase_if(chosen, [](const Setting& setting) {
      return !IsListed(setting.name,
                       "encoder optimizer base_lr emb_dim hid_dim win_size ngrams batch_size "
                       "neg_size margin word_dropout pass_num");
    });
    return WithChoices(plan, chosen, data);
  }
  // Trainers with data of their own would each choose otherwise, and a choice is not private.
  const bool alike = !plan.federation && !plan.privacy.enabled() &&
                     (plan.trainer.split == DataSplit::kShared || plan.trainer.team.size == 1);
  if (data.columns)
    return WithChoices(plan, ChooseClickSettings(plan, data, alike, callbacks), data);
  const RecipeBook book(plan, data, alike ? data.train.rows() : 0);
  std::optional<JobPlan> searched;
  if (alike && !plan.origin.model) searched = RecipeSearch(plan, data, book, callbacks).Run();
  return searched ? *searched : WithChoices(plan, book.ForJob(book.Usual()), data);
}

}  // namespace

JobPlan ChooseSettings(const JobPlan& plan, const Dataset& data, TrainCallbacks& callbacks) {
  JobPlan chosen = Choose(plan, data, callbacks);
  std::string flags;
  for (const auto& [name, value] : chosen.chosen) flags += Spell(" ${}={}", name, value);
  LOG_IF(INFO, plan.trainer.team.member == 0)
      << Spell("auto: training on all rows with $preset=benchmark") << flags;
  return chosen;
}

Settings ChoicesOf(const JobPlan& plan) {
  Settings choices = plan.chosen;
  if (plan.calibration) choices.push_back({kCalibration, plan.calibration->ToString()});
  return choices;
}

JobPlan AdoptSettings(const JobPlan& plan, Settings chosen, const Dataset& data) {
  const std::string* fitted = FindSetting(chosen, kCalibration);
  const std::optional<Calibration> calibration =
      Calibration::Parse(fitted != nullptr ? *fitted : "");
  // Another process has no say in paths or addresses.
  const OptionNames open =
      Without(plan.config->all.Tagged(JobConfig::kResult), {"init_from", "pretrained_vectors"});
  std::erase_if(
      chosen, [&](const Setting& setting) { return std::ranges::count(open, setting.name) == 0; });
  if (chosen.empty()) return plan;
  JobPlan adopted = WithChoices(plan, chosen, data);
  adopted.calibration = calibration;
  return adopted;
}

}  // namespace rowhouse
