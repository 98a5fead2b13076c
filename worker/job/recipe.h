// The auto preset's rules: the settings from which its trials start, and what they may change.

#ifndef WORKER_JOB_RECIPE_H_
#define WORKER_JOB_RECIPE_H_

#include <cstdint>

#include "models/tagspace/config.h"
#include "ps/base/settings.h"
#include "worker/job/plan.h"

namespace rowhouse {

// Whether the preset's encoder is the bag: yes, unless the config names another or asks for GPUs.
bool PresetTakesBag(const JobConfig& config);

struct Recipe {
  Loss loss = Loss::kHardest;
  bool bigrams = false;
  bool subwords = false;
  // Times the rate that is usual for the loss.
  double rate = 1;
};

// Turns recipes into settings for one job's data. The plan must outlive it.
class RecipeBook {
 public:
  // `rows` is 0 where the trainers' rows differ, since they must still choose alike.
  RecipeBook(const JobPlan& plan, const Dataset& data, uint64_t rows);

  bool is_bag() const { return is_bag_; }
  // Whether the model would stay of a reasonable size with that feature.
  bool affords_bigrams() const { return affords_bigrams_; }
  bool affords_subwords() const { return affords_subwords_; }

  // The one that is best for most data.
  Recipe Usual() const;

  // The defaults for the job; or for a trial, which is one trainer on so many rows.
  Settings ForJob(const Recipe& recipe) const;
  Settings ForTrial(const Recipe& recipe, uint64_t rows) const;

 private:
  Settings SettingsOf(const Recipe& recipe, uint64_t rows, BatchesTogether together) const;

  const JobPlan& plan_;
  uint64_t rows_;
  uint32_t tags_;
  bool is_bag_;
  bool has_axes_;
  bool affords_bigrams_;
  bool affords_subwords_;
};

}  // namespace rowhouse

#endif  // WORKER_JOB_RECIPE_H_
