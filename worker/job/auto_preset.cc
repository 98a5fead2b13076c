#include "worker/job/auto_preset.h"

#include <fmt/core.h>
#include <glog/logging.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ps/base/fail.h"
#include "worker/job/baseline.h"
#include "worker/job/resolve.h"
#include "worker/job/trial.h"

namespace rowhouse {
namespace {

// With fewer held-out rows a score is too noisy, so several folds are pooled; with fewer still in a
// fold, nothing is tried.
constexpr uint64_t kEnoughHeldOut = 1000;
constexpr uint64_t kLeastHeldOut = 30;
// For want of a trial that could say better.
constexpr size_t kUsualPasses = 20;
constexpr size_t kLeastPasses = 5;
constexpr uint32_t kMostPasses = 40;
// A gain in P@1 that is worth more time.
constexpr double kWorthwhile = 0.003;
// Bigrams cost more than twice as much, and two trials differ by half of this by chance.
constexpr double kWorthBigrams = 0.008;

Settings Rules(bool is_bag, uint32_t tags) {
  if (!is_bag) {
    return {{"optimizer", "adagrad"}, {"base_lr", "0.02"}, {"emb_dim", "32"},
            {"hid_dim", "200"},       {"win_size", "3"},   {"batch_size", "32"},
            {"neg_size", "20"},       {"margin", "0.4"},   {"word_dropout", "0.1"}};
  }
  // More tags need more room to lie apart.
  const char* emb_dim = tags <= 8 ? "16" : tags <= 24 ? "32" : "64";
  return {{"optimizer", "adagrad"}, {"base_lr", "0.03"}, {"emb_dim", emb_dim},
          {"batch_size", "32"},     {"neg_size", "200"}, {"margin", "0.6"},
          {"word_dropout", "0.3"}};
}

double Mean(std::span<const double> scores) {
  return std::reduce(scores.begin(), scores.end()) / static_cast<double>(scores.size());
}

// While the last third of the passes is better, on the whole, than the third before.
bool IsRising(std::span<const double> scores) {
  if (scores.size() < kLeastPasses) return true;
  const size_t third = scores.size() / 3;
  return Mean(scores.last(third)) > Mean(scores.last(2 * third).first(third)) + kWorthwhile / 2;
}

double Best(std::span<const double> scores) {
  return *std::max_element(scores.begin(), scores.end());
}

// The last pass that is as good as the best, give or take chance.
size_t BestPasses(std::span<const double> scores) {
  const double good = Best(scores) - kWorthwhile;
  while (scores.back() < good) scores = scores.first(scores.size() - 1);
  return scores.size();
}

uint32_t NgramsOf(const JobPlan& plan) { return *plan.config->ngrams; }

// So that what was recognised and chosen stays on the screen.
const Setting kFewLines = {"print_batch", "10000"};

class Chooser {
 public:
  Chooser(const JobPlan& plan, const Dataset& data, TrainCallbacks& callbacks)
      : plan_(plan),
        data_(data),
        callbacks_(callbacks),
        passes_are_free_(!plan.config->pass_num.given()) {
    is_bag_ = *Set("encoder", plan.gpus > 0 ? "conv" : "bag").config->encoder == "bag";
    for (const auto& [name, value] : Rules(is_bag_, data.tags)) Set(name, value);
    Set(kFewLines.name, kFewLines.value);
    Set("pass_num", std::to_string(kMostPasses));
  }

  JobPlan Choose() {
    // Trainers with data of their own would each choose otherwise, and a choice is not private.
    const bool alike = !plan_.federation && !plan_.privacy.enabled() &&
                       (plan_.trainer.split == DataSplit::kShared || plan_.trainer.team.size == 1);
    const TrialData sample(data_.train, plan_.trainer.seed);
    if (alike && sample.held_out.rows() >= kLeastHeldOut && sample.train.rows() > 0) {
      sample.held_out.rows() >= kEnoughHeldOut ? Search(sample) : CrossValidate();
    } else {
      Set("pass_num", std::to_string(kUsualPasses));
    }
    JobPlan chosen = Now();
    chosen.saves_each_pass = !passes_are_free_ || data_.test.has_value();
    for (const Setting& setting : chosen.settings) {
      if (FindSetting(defaults_, setting.name) != nullptr) chosen.chosen.push_back(setting);
    }
    return chosen;
  }

 private:
  JobPlan Now() const { return WithDefaults(plan_, defaults_); }

  JobPlan Set(const std::string& name, const std::string& value) {
    SetSetting(defaults_, {name, value});
    return Now();
  }

  JobPlan WithNgrams(const std::string& length) { return is_bag_ ? Set("ngrams", length) : Now(); }

  // For few rows, which are cheap to try several times.
  void CrossValidate() {
    Set("pass_num", std::to_string(kUsualPasses));
    std::vector<TrialData> folds;
    RowCache held_out;
    for (uint32_t fold = 0; fold < TrialData::kFolds && held_out.rows() < kEnoughHeldOut; ++fold) {
      TrialData sample(data_.train, plan_.trainer.seed, fold);
      if (sample.train.rows() == 0 || sample.held_out.rows() == 0) continue;
      sample.held_out.Scan([&](const Example& row) { held_out.Add(row); });
      folds.push_back(std::move(sample));
    }
    const auto pooled = [&](const JobPlan& plan) {
      std::vector<double> hits(plan.trainer.passes);
      for (const TrialData& fold : folds) {
        const auto scores =
            RunTrial(plan, data_, callbacks_, fold, [](auto /*scores*/) { return true; });
        for (size_t i = 0; i < hits.size(); ++i) {
          hits[i] += scores[i] * static_cast<double>(fold.held_out.rows());
        }
      }
      for (double& share : hits) share /= static_cast<double>(held_out.rows());
      return hits;
    };
    const JobPlan pairs = WithNgrams("2");
    const JobPlan words = WithNgrams("1");
    std::vector<double> scores = pooled(words);
    if (NgramsOf(pairs) != NgramsOf(words)) {
      // One pass may be lucky, so all count.
      const std::vector<double> with_pairs = pooled(pairs);
      if (Mean(with_pairs) > Mean(scores) + kWorthwhile) {
        scores = with_pairs;
        Set("ngrams", "2");
      }
    }
    Set("pass_num", std::to_string(std::max(kLeastPasses, BestPasses(scores))));
    Report(Best(scores), held_out);
  }

  void Report(double score, const RowCache& held_out) const {
    if (plan_.trainer.team.member != 0) return;
    const std::string among =
        data_.tags > kMostTrialTags ? fmt::format(", among {} tags,", kMostTrialTags) : "";
    LogBaseline(
        fmt::format("auto: on {} held-out training rows{} the best trial", held_out.rows(), among),
        score, held_out, data_);
  }

  void Search(const TrialData& sample) {
    const JobPlan pairs = WithNgrams("2");
    const JobPlan words = WithNgrams("1");
    const bool ngrams_are_free = NgramsOf(pairs) != NgramsOf(words);
    if (!passes_are_free_ && !ngrams_are_free) return;

    std::vector<double> scores = RunTrial(words, data_, callbacks_, sample, IsRising);
    if (ngrams_are_free) {
      // Bigrams are given up unless they lead early.
      const auto promising = [&](std::span<const double> so_far) {
        const size_t passes = so_far.size();
        if (passes == 2 && scores.size() >= 2 && so_far[1] < scores[1] + kWorthBigrams)
          return false;
        return IsRising(so_far);
      };
      const std::vector<double> with_pairs = RunTrial(pairs, data_, callbacks_, sample, promising);
      if (Best(with_pairs) > Best(scores) + kWorthBigrams) {
        scores = with_pairs;
        Set("ngrams", "2");
      }
    }
    // A pass over all rows is worth more than one over a sample, though not in proportion.
    const double sampled = static_cast<double>(sample.train.rows() + sample.held_out.rows()) /
                           static_cast<double>(data_.train.rows());
    const double passes = static_cast<double>(BestPasses(scores)) * std::sqrt(sampled);
    Set("pass_num", std::to_string(std::max(2L, std::lround(passes))));
    Report(Best(scores), sample.held_out);
  }

  const JobPlan& plan_;
  const Dataset& data_;
  TrainCallbacks& callbacks_;
  Settings defaults_;
  bool is_bag_ = false;
  bool passes_are_free_;
};

}  // namespace

JobPlan ChooseSettings(const JobPlan& plan, const Dataset& data, TrainCallbacks& callbacks) {
  JobPlan chosen = Chooser(plan, data, callbacks).Choose();
  std::string flags;
  for (const auto& [name, value] : chosen.chosen) flags += Spell(" ${}={}", name, value);
  LOG_IF(INFO, plan.trainer.team.member == 0)
      << Spell("auto: training on all rows with $preset=benchmark") << flags;
  return chosen;
}

JobPlan AdoptSettings(const JobPlan& plan, Settings chosen, const Dataset& data) {
  // Another process has no say in paths or addresses.
  std::erase_if(chosen, [&](const Setting& setting) {
    return FindSetting(plan.settings, setting.name) == nullptr;
  });
  if (chosen.empty()) return plan;
  const bool passes_are_free = !plan.config->pass_num.given();
  chosen.push_back(kFewLines);
  JobPlan adopted = WithDefaults(plan, chosen);
  adopted.saves_each_pass = !passes_are_free || data.test.has_value();
  return adopted;
}

}  // namespace rowhouse
