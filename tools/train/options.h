// A training run, as its flags describe it.
#ifndef TOOLS_TRAIN_OPTIONS_H_
#define TOOLS_TRAIN_OPTIONS_H_

#include <functional>
#include <optional>
#include <variant>

#include "models/nn/config.h"
#include "models/tagspace/config.h"
#include "ps/base/settings.h"
#include "ps/client/options.h"
#include "worker/data/dataset.h"
#include "worker/data/numbers.h"
#include "worker/data/partition.h"
#include "worker/federated/options.h"
#include "worker/federated/private_run.h"
#include "worker/trainer.h"

namespace rowhouse {

// How the readers are reached.
struct ReadersContact {
  std::vector<Endpoint> endpoints{};
  std::optional<ClientKeys> keys{};
  Duration timeout{};
  Duration startup_timeout{};
};

struct TrainOptions {
  // In its paths, "{id}" stands for a trainer's number.
  std::variant<IdOptions, TextOptions, NumberOptions> data{};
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
  // The network: this one for numbers, or else TagSpace. The data give its other sizes.
  std::optional<NetKind> net{};
  TagSpaceConfig network{};
  Optimizer optimizer{};
  TrainerOptions trainer{};
  std::optional<FederationOptions> federation{};
  PrivacyOptions privacy{};
  // Absent in a local run.
  std::optional<SessionOptions> servers{};
  // The flags that shape the result: trainers must agree on them, and the summary lists them.
  Settings settings{};
  // In a local run the trainer is its own server, and these are that server's.
  SnapshotPlan local_snapshots{};
  uint32_t threads = 1;
  // TagSpace spreads each batch over this many GPUs. With none, it computes on the CPU.
  uint32_t gpus = 0;

  Path model_dir{};
  // Otherwise only the last pass is saved.
  bool saves_each_pass = true;
  // None if empty.
  Path summary{};
  // Prints nothing, as one of the trainers that a simulation keeps out of sight.
  bool quiet = false;
  uint32_t print_batch = 1;
  // The batch size as the log counts it, which --num_devices does not multiply.
  uint32_t logged_batch_size = 1;

  // Only under the auto preset, or if the readers may have it: these options again, with other
  // defaults for some flags.
  std::function<TrainOptions(const Settings& defaults)> with_defaults{};
  // The values of the flags that it has had a say in.
  Settings chosen{};

  // Threads race on the tables where nobody else has to come to the same result: no other trainer,
  // no resumed run, no strategy with rounds, and no count of what privacy costs. Otherwise they
  // share each batch, as they do for batch norm and with readers.
  bool races() const {
    if (net && NormalisesBatches(*net)) return false;
    return threads > 1 && !servers && !readers && !local_snapshots.enabled() && !federation &&
           !privacy.enabled() && !trainer.strategy.keeps_tables();
  }

  // Epochs count from 1.
  bool Saves(uint32_t epoch) const {
    return saves_each_pass ? epoch <= trainer.passes : epoch == trainer.passes;
  }

  // Whether what a trainer sends must not show which words it has.
  bool hides_rows() const {
    return privacy.enabled() || (federation && federation->secure_threshold != 0);
  }

  TagSpaceConfig NetworkFor(uint32_t words, uint32_t tags) const {
    TagSpaceConfig sized = network;
    sized.words = words;
    sized.tags = tags;
    return sized;
  }
};

}  // namespace rowhouse

#endif  // TOOLS_TRAIN_OPTIONS_H_
