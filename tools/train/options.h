// A training run, as its flags describe it.
#ifndef TOOLS_TRAIN_OPTIONS_H_
#define TOOLS_TRAIN_OPTIONS_H_

#include <functional>
#include <optional>
#include <variant>

#include "models/tagspace/config.h"
#include "ps/base/settings.h"
#include "ps/client/options.h"
#include "worker/data/dataset.h"
#include "worker/trainer.h"

namespace rowhouse {

struct TrainOptions {
  std::variant<IdOptions, TextOptions> data{};
  // Without the numbers of words and tags, which the data give.
  TagSpaceConfig network{};
  Optimizer optimizer{};
  TrainerOptions trainer{};
  // Absent in a local run.
  std::optional<SessionOptions> servers{};
  // The flags that shape the result: trainers must agree on them, and the summary lists them.
  Settings settings{};
  // In a local run the trainer is its own server, and these are that server's.
  SnapshotPlan local_snapshots{};
  uint32_t threads = 1;

  Path model_dir{};
  // Otherwise only the last pass is saved.
  bool saves_each_pass = true;
  // None if empty.
  Path summary{};
  uint32_t print_batch = 1;
  // The batch size as the log counts it, which --num_devices does not multiply.
  uint32_t logged_batch_size = 1;

  // Only under the auto preset: these options again, with other defaults for some flags.
  std::function<TrainOptions(const Settings& defaults)> with_defaults{};

  // Threads race on the tables where nobody else has to come to the same result: no other trainer,
  // no resumed run, and no strategy with rounds. Otherwise they share each batch.
  bool races() const {
    return threads > 1 && !servers && !local_snapshots.enabled() &&
           trainer.strategy.kind != StrategyKind::kGeo;
  }

  // Epochs count from 1.
  bool Saves(uint32_t epoch) const {
    return saves_each_pass ? epoch <= trainer.passes : epoch == trainer.passes;
  }

  TagSpaceConfig NetworkFor(const Dataset& rows) const {
    TagSpaceConfig sized = network;
    sized.words = rows.words;
    sized.tags = rows.tags;
    return sized;
  }
};

}  // namespace rowhouse

#endif  // TOOLS_TRAIN_OPTIONS_H_
