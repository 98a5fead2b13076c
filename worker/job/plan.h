// A job as the training code takes it: checked, and with every default worked out.
#ifndef WORKER_JOB_PLAN_H_
#define WORKER_JOB_PLAN_H_

#include <memory>
#include <optional>
#include <variant>

#include "models/family.h"
#include "ps/base/settings.h"
#include "ps/client/options.h"
#include "ps/disk/options.h"
#include "worker/data/click/options.h"
#include "worker/data/dataset.h"
#include "worker/data/numbers.h"
#include "worker/data/partition.h"
#include "worker/federated/options.h"
#include "worker/federated/private_run.h"
#include "worker/job/origin.h"
#include "worker/trainer.h"

namespace rowhouse {

// How the readers are reached.
struct ReadersContact {
  std::vector<Endpoint> endpoints{};
  std::optional<ClientKeys> keys{};
  Duration timeout{};
  Duration startup_timeout{};
};

// This process among those of its job.
struct Placement {
  Team team{};
  // Absent in a local run.
  std::optional<SessionOptions> servers{};
  // If set, they open the data, and this process does not.
  std::optional<ReadersContact> readers{};
  // A process that only checks the config leaves it empty.
  JobOrigin origin{};
};

// How the batches of several trainers combine. The defaults are those of a trainer alone.
struct BatchesTogether {
  // Computed from the same weights. They act like one batch, and overshoot if that is too large.
  uint32_t at_once = 1;
  // Averaged into one step.
  uint32_t in_a_mean = 1;
};

struct JobConfig;

struct JobPlan {
  // What it was made from, with any defaults that the auto preset has changed.
  std::shared_ptr<const JobConfig> config{};
  JobOrigin origin{};
  // In its paths, "{id}" stands for a trainer's number.
  std::variant<IdOptions, TextOptions, NumberOptions, ClickOptions> data{};
  // For numbers, where the test rows are if not beside the others.
  Path test_numbers{};
  // For numbers, unless it is 0. Otherwise the labels tell.
  uint32_t classes = 0;
  // If set, all trainers read the same data, and each keeps its part.
  std::optional<PartitionOptions> partition{};
  // If set, they open the data, and this process does not.
  std::optional<ReadersContact> readers{};
  // Unless it is set, the data decide.
  std::optional<bool> augment{};
  // The data give the model's other sizes.
  const ModelFamily* family = nullptr;
  ModelTraits traits{};
  Optimizer optimizer{};
  TrainerOptions trainer{};
  std::optional<FederationOptions> federation{};
  PrivacyOptions privacy{};
  // Absent in a local run.
  std::optional<SessionOptions> servers{};
  // The settings that shape the result: trainers must agree on them, and the summary lists them.
  Settings settings{};
  // In a local run the trainer is its own server, and these are that server's.
  SnapshotPlan local_snapshots{};
  TierOptions local_tier{};
  uint32_t threads = 1;
  // Each batch is spread over this many GPUs. With none, it is computed on the CPU.
  uint32_t gpus = 0;

  Path model_dir{};
  // Otherwise only the last pass is saved.
  bool saves_each_pass = true;
  // None if empty.
  Path summary{};
  // Tells the callbacks of no passes or rounds. A simulation sets it, so that they hear of one run.
  bool quiet = false;

  // The auto preset is yet to choose, here or on the readers.
  bool awaits_preset = false;
  // The values of the settings that the auto preset has set defaults for.
  Settings chosen{};
  // What its best trial has fitted on held-out rows.
  std::optional<Calibration> calibration{};

  // Threads race on the tables where nobody else has to come to the same result: no other trainer,
  // no resumed run, no strategy with rounds, and no count of what privacy costs. Otherwise they
  // share each batch, as they do for batch norm, with readers and with a tier.
  bool races() const {
    if (traits.mixes_examples || local_tier.enabled()) return false;
    return threads > 1 && !servers && !readers && !local_snapshots.enabled() && !federation &&
           !privacy.enabled() && !trainer.strategy.keeps_tables();
  }

  // Under async and ssp each trainer has two batches under way.
  BatchesTogether batches_together() const {
    const uint32_t in_a_mean = trainer.strategy.name == "sync" ? trainer.team.size : 1;
    return {trainer.strategy.rejoins() ? 2 * trainer.team.size : in_a_mean, in_a_mean};
  }

  // Whether a table can make a key wait for its row. A trainer's own copy of one cannot.
  bool admits_keys() const { return !federation && !trainer.strategy.keeps_tables(); }

  // Whether names or columns come from the training rows, so that a scheduler needs those too.
  bool recognizes_input() const {
    return std::holds_alternative<TextOptions>(data) || std::holds_alternative<ClickOptions>(data);
  }

  // Epochs count from 1.
  bool Saves(uint32_t epoch) const {
    return saves_each_pass ? epoch <= trainer.passes : epoch == trainer.passes;
  }

  // Whether what a trainer sends must not show which words it has.
  bool hides_rows() const {
    return privacy.enabled() || (federation && federation->secure_threshold != 0);
  }

  // `data` may be null, and must outlive the spec.
  ModelSpec SpecFor(const DataShape& shape, const Dataset* data) const;
  // The shape of the data's images, if the run augments them.
  std::optional<InputShape> AugmentedShape(const Dataset& data) const;
};

}  // namespace rowhouse

#endif  // WORKER_JOB_PLAN_H_
