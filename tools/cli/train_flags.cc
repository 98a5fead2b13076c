#include "tools/cli/train_flags.h"

#include <fmt/core.h>
#include <glog/logging.h>

#include <functional>
#include <sstream>

#include "models/export/manifest.h"
#include "ps/table/checks.h"
#include "ps/table/spec_text.h"
#include "tools/cli/cluster_flags.h"
#include "tools/cli/federation_flags.h"
#include "tools/cli/flags.h"
#include "tools/cli/partition_flags.h"
#include "tools/cli/shared_flags.h"
#include "tools/cli/snapshot_flags.h"
#include "tools/cli/text_flags.h"
#include "tools/train/data_source.h"

DEFINE_string(data_split, "shared",
              "shared: trainers divide the same rows; own: each trains on all of its own");

DEFINE_string(
    network, "tagspace",
    "tagspace for text; for --data_dir: softmax, mlp, cnn, ctr or resnet18, and mlp if not given");
DEFINE_string(preset, "",
              "benchmark for the defaults shown here, or auto for settings chosen for the data; if "
              "not given, auto with --input");
DEFINE_int32(classes, 0,
             "for --data_dir: the number of classes; the highest label + 1 if not given");
DEFINE_bool(
    augment, false,
    "for --data_dir: crop and mirror the training images at random; for CIFAR, 1 if not given");
DEFINE_string(encoder, "conv", "conv, or bag for the mean of the words' and n-grams' embeddings");
DEFINE_int32(ngrams, 1, "for bag: the most words in a run that gets an embedding of its own");
DEFINE_string(loss, "hardest", "hardest (negative), warp or softmax");
DEFINE_int32(emb_dim, 10, "components of a word's or tag's embedding");
DEFINE_int32(hid_dim, 1000, "for conv: the number of filters");
DEFINE_int32(win_size, 5, "for conv: the words under a filter");
DEFINE_int32(neg_size, 3, "wrong tags drawn for each example");
DEFINE_double(margin, 0.1, "by how much the right tag's cosine should beat a wrong one's");
DEFINE_double(word_dropout, 0, "the share of words left out of each example");

DEFINE_string(optimizer, "sgd", "sgd, momentum, adagrad, rowwise_adagrad or adam");
DEFINE_double(base_lr, 0.01, "the learning rate");
DEFINE_double(momentum, 0.9, "for --optimizer=momentum: the momentum; for adam: the first beta");
DEFINE_double(weight_decay, 0, "the share of a row's weights that is added to its gradient");
DEFINE_double(clip, 0, "the greatest length of a row's gradient; 0 for any");
DEFINE_double(warmup, 0, "the share of the run in which the rate rises to --base_lr");
DEFINE_string(lr_drops, "", "shares of the run at which the rate falls tenfold, as in 0.5,0.8");
DEFINE_bool(lr_decay, false, "lower the rate in a straight line, to zero at the end of the run");
DEFINE_int32(pass_num, 10, "passes over the data");
DEFINE_int32(num_devices, 1,
             "multiplies --batch_size; with --use_cuda, the GPUs that share a batch");
DEFINE_bool(parallel, false, "for the benchmark's train.py; it changes nothing, so see --threads");

DEFINE_int32(print_batch, 10, "batches between TRAIN lines");
DEFINE_string(summary, "", "the JSON file in which to describe the run");

namespace rowhouse {
namespace {

// The flags that shape the tables.
FlagNames TableFlags() {
  return {"network",      "emb_dim", "hid_dim", "win_size", "optimizer", "base_lr", "momentum",
          "weight_decay", "clip",    "warmup",  "lr_drops", "lr_decay",  "encoder", "ngrams"};
}

// Those, and the others that shape every run's result.
FlagNames ResultFlags() {
  return AllOf({TableFlags(),
                {"loss", "neg_size", "margin", "word_dropout", "pass_num", "batch_size",
                 "num_devices", "seed", "data_split", "strategy", "staleness", "local_steps"}});
}

FlagNames TagSpaceFlags() {
  return {"emb_dim", "hid_dim",  "win_size", "encoder",     "ngrams",
          "loss",    "neg_size", "margin",   "word_dropout"};
}

bool PresetIsAuto() {
  if (!FlagGiven("preset")) return FlagGiven("input");
  return CheckFlagChoice("preset", {"benchmark", "auto"}) == 1;
}

Settings SettingsOf(const FlagNames& names) {
  Settings settings;
  for (const std::string_view name : names) {
    const gflags::CommandLineFlagInfo flag = FlagInfo(name);
    const bool is_text = flag.type == "string";
    settings.push_back(
        {flag.name, is_text ? flag.current_value : ShowFlagValue(flag, flag.current_value)});
  }
  return settings;
}

// Those that have a part in this run. Snapshots hold them.
Settings SettingsFor(const TrainOptions& options) {
  FlagNames names = AllOf({ResultFlags(), UsedDenseStrategyFlags()});
  const auto drop = [&](const FlagNames& idle) {
    for (const std::string_view name : idle) std::erase(names, name);
  };
  if (options.net) drop(TagSpaceFlags());
  if (const auto& federation = options.federation) {
    names = AllOf({names, RoundFlags()});
    drop({"pass_num", "staleness", "round_secs",
          federation->local_steps != 0 ? "local_epochs" : "local_steps"});
    if (!federation->target_accuracy) drop({"target_accuracy"});
  }
  if (options.partition) names = AllOf({names, PartitionFlags()});
  if (options.privacy.enabled()) names = AllOf({names, PrivacyFlags()});
  return SettingsOf(names);
}

std::optional<NetKind> NetFromFlags() {
  if (FlagGiven("data_dir")) SetFlagDefaults({{"network", "mlp"}});
  const size_t choice = CheckFlagChoice("network", AllOf({{"tagspace"}, NetNames()}));
  if (choice == 0) return std::nullopt;
  return static_cast<NetKind>(choice - 1);
}

decltype(TrainOptions::data) DataFromFlags(bool numbers) {
  if (numbers) {
    FlagNames text = AllOf({TextFlags(), {"train_dir", "vocab_text_path", "vocab_tag_path"}});
    std::erase(text, "tag_column");
    RefuseIfGiven(text,
                  fmt::format("that is for text; --network={} takes --data_dir", FLAGS_network));
    if (PresetIsAuto()) RefuseFlag("preset", "it chooses settings for text only");
    return NumberOptions{.data_dir = FLAGS_data_dir,
                         .tag_column = TextFormatFromFlags().tag_column};
  }
  RefuseIfGiven({"data_dir", "classes", "augment"},
                "that is for images and numbers, and --network=tagspace takes text");
  if (FlagGiven("input")) {
    CheckFlagNotEmpty("input");
    RefuseIfGiven(IdFlags(),
                  "that is for id files; with --input use --test_input, and no vocabulary");
    return TextOptionsFromFlags();
  }
  RefuseIfGiven(TextFlags(), "that is for raw text, and goes with --input");
  CheckFlagNotEmpty("train_dir");
  CheckFlagNotEmpty("vocab_text_path");
  return IdOptions{FLAGS_train_dir, FLAGS_test_dir, FLAGS_vocab_text_path, FLAGS_vocab_tag_path};
}

TagSpaceConfig NetworkFromFlags() {
  CheckFlagRange("emb_dim", 1, TagSpaceConfig::kMostEmbDim);
  CheckFlagRange("hid_dim", 1, TagSpaceConfig::kMostHidDim);
  CheckFlagRange("win_size", 1, TagSpaceConfig::kMostWinSize);
  CheckFlagRange("neg_size", 1, INT32_MAX);
  CheckFlagRange("margin", 0, 2);
  CheckFlagBelow("word_dropout", 0, 1);
  CheckFlagRange("ngrams", 1, TagSpaceConfig::kMostNgrams);
  return {.emb_dim = static_cast<uint32_t>(FLAGS_emb_dim),
          .hid_dim = static_cast<uint32_t>(FLAGS_hid_dim),
          .win_size = static_cast<uint32_t>(FLAGS_win_size),
          .neg_size = static_cast<uint32_t>(FLAGS_neg_size),
          .margin = static_cast<float>(FLAGS_margin),
          .word_dropout = static_cast<float>(FLAGS_word_dropout),
          .encoder = static_cast<Encoder>(CheckFlagChoice("encoder", {"conv", "bag"})),
          .loss = static_cast<Loss>(CheckFlagChoice("loss", {"hardest", "warp", "softmax"})),
          .ngrams = static_cast<uint32_t>(FLAGS_ngrams)};
}

Optimizer OptimizerFromFlags() {
  const size_t kind = CheckFlagChoice("optimizer", ValueNames<OptimizerKind>());
  CheckFlagRange("base_lr", 1e-30, 1e38);
  CheckFlagRange("momentum", 0, 0.999999);
  CheckFlagRange("weight_decay", 0, 1e38);
  CheckFlagRange("clip", 0, 1e38);
  return {.kind = static_cast<OptimizerKind>(kind),
          .rate = static_cast<float>(FLAGS_base_lr),
          .momentum = static_cast<float>(FLAGS_momentum),
          .clip = static_cast<float>(FLAGS_clip),
          .weight_decay = static_cast<float>(FLAGS_weight_decay)};
}

std::vector<double> DropsFromFlags() {
  std::vector<double> drops;
  std::istringstream list(FLAGS_lr_drops);
  for (std::string item; std::getline(list >> std::ws, item, ',');) {
    std::istringstream text(item);
    double share = 0;
    if (!(text >> share) || !(text >> std::ws).eof() || share <= 0 || share >= 1) {
      RefuseFlag("lr_drops", "give shares of the run, above 0 and below 1, as in 0.5,0.8");
    }
    drops.push_back(share);
  }
  if (drops.size() > kMostDrops) RefuseFlag("lr_drops", fmt::format("give {} at most", kMostDrops));
  return drops;
}

RunSchedule ScheduleFromFlags() {
  CheckFlagRange("warmup", 0, 1);
  return {.warmup = FLAGS_warmup, .drops = DropsFromFlags(), .decay = FLAGS_lr_decay};
}

TrainerOptions LoopFromFlags(Team team, bool dense_model) {
  CheckFlagRange("pass_num", 1, 1'000'000);
  const int most_devices = kLargestBatch / FLAGS_batch_size;
  CheckFlagRange("num_devices", 1, most_devices);
  return {.team = team,
          .split = static_cast<DataSplit>(CheckFlagChoice("data_split", {"shared", "own"})),
          .passes = static_cast<uint32_t>(FLAGS_pass_num),
          .batch_size = static_cast<uint32_t>(FLAGS_batch_size * FLAGS_num_devices),
          .seed = FLAGS_seed,
          .strategy = StrategyFromFlags(team.size, dense_model),
          .schedule = ScheduleFromFlags(),
          .recovery = {SnapshotPlanFromFlags("trainer", team.member)}};
}

// Also makes a trainer's rows its own, where they are a part or a client's.
std::optional<PartitionOptions> PartitionIfAny() {
  const bool shared = FlagGiven("data_split") && FLAGS_data_split == "shared";
  if (IsFederated() || FlagGiven("partition")) SetFlagDefaults({{"data_split", "own"}});
  if (!FlagGiven("partition") && !(IsFederated() && shared)) {
    RefuseIfGiven(PartitionFlags(), "it goes with --partition");
    return std::nullopt;
  }
  if (shared && !IsFederated())
    RefuseFlag("data_split", "under --partition each trainer has its own rows");
  SetFlagDefaults({{"partition_seed", std::to_string(FLAGS_seed)}});
  return PartitionFromFlags();
}

void CheckGpuCanTrain(const TrainOptions& options) {
  if (options.net || options.network.encoder != Encoder::kConv) {
    RefuseFlag("use_cuda",
               fmt::format("only TagSpace's convolution runs on a GPU, not {}; leave the flag out",
                           options.net ? "--network=" + FLAGS_network : "--encoder=bag"));
  }
  if (options.privacy.enabled()) {
    RefuseFlag("use_cuda", "DP-SGD takes one example at a time, on the CPU; leave the flag out");
  }
}

// Refuses what could not keep its promise.
void CheckCombination(const TrainOptions& options) {
  if (options.gpus > 0) CheckGpuCanTrain(options);
  if (options.partition && NamesTrainers(options)) {
    RefuseFlag("partition", "it deals one data set, and {id} names one for each trainer");
  }
  if (options.hides_rows() && !options.net && HasNgrams(options.network)) {
    RefuseFlag("ngrams",
               "a table of hashes cannot travel whole, and its keys would reveal words; give 1");
  }
  if (!options.privacy.enabled()) return;
  if (options.net && NormalisesBatches(*options.net)) {
    RefuseFlag("network", "batch norm mixes the examples that DP must keep apart; use cnn");
  }
  if (FLAGS_readers > 0 || FlagGiven("reader_endpoints")) {
    RefuseFlag(FLAGS_readers > 0 ? "readers" : "reader_endpoints",
               "under DP only the trainer may know which rows it samples; give it the data");
  }
  if (FLAGS_augment)
    RefuseFlag("augment", "DP-SGD samples the rows as they are; leave the flag out");
  RefuseIfGiven(
      {"input"},
      "a vocabulary made from the rows is not private; for DP give id files with a public one");
  if (!options.federation &&
      (options.trainer.team.size > 1 || options.trainer.strategy.name != "sync" ||
       options.trainer.strategy.push_fraction > 0)) {
    RefuseFlag("strategy",
               "DP-SGD is for one trainer under plain sync, or for any number under fedavg");
  }
}

}  // namespace

FlagNames SweptFlags() {
  return AllOf({ResultFlags(),
                {"augment"},
                DenseStrategyFlags(),
                RoundFlags(),
                PartitionFlags(),
                PrivacyFlags()});
}

FlagNames TrainFlags() {
  return AllOf({IdFlags(),
                {"data_dir", "classes"},
                TextFlags(),
                {"preset"},
                SweptFlags(),
                SnapshotFlags(),
                {"model_dir", "print_batch", "summary", "use_cuda", "parallel"}});
}

TrainOptions TrainOptionsFromFlags(Team team) {
  CheckFlagOutputFile("summary");
  if (FlagGiven("classes")) CheckFlagRange("classes", 2, kMostClasses);
  CheckFlagRange("print_batch", 1, INT32_MAX);
  const std::optional<NetKind> net = NetFromFlags();
  // A server need not be told the network.
  const bool serves = FlagGiven("role") && FlagInfo("role").current_value == "pserver";
  TrainOptions options{.data = DataFromFlags(net.has_value()),
                       .test_numbers = net ? FLAGS_test_dir : "",
                       .classes = static_cast<uint32_t>(FLAGS_classes),
                       .partition = PartitionIfAny(),
                       .net = net,
                       .network = NetworkFromFlags(),
                       .optimizer = OptimizerFromFlags(),
                       .trainer = LoopFromFlags(team, net || serves),
                       .federation = FederationFromFlags(IsFederated()),
                       .privacy = PrivacyFromFlags(),
                       .local_snapshots = SnapshotPlanFromFlags("server", 0),
                       .threads = static_cast<uint32_t>(FLAGS_threads),
                       .gpus = FLAGS_use_cuda ? static_cast<uint32_t>(FLAGS_num_devices) : 0,
                       .model_dir = FLAGS_model_dir,
                       .summary = FLAGS_summary,
                       .print_batch = static_cast<uint32_t>(FLAGS_print_batch),
                       .logged_batch_size = static_cast<uint32_t>(FLAGS_batch_size)};
  if (FlagGiven("augment")) options.augment = FLAGS_augment;
  if (options.federation) options.trainer.split = DataSplit::kOwn;
  CheckCombination(options);
  options.settings = SettingsFor(options);
  return options;
}

TrainOptions WithPreset(const std::function<TrainOptions()>& from_flags) {
  TrainOptions options = from_flags();
  const bool left_to_readers = options.readers && !FlagGiven("preset");
  if (!PresetIsAuto() && !left_to_readers) return options;
  options.with_defaults = [from_flags](const Settings& defaults) {
    SetFlagDefaults(defaults);
    return from_flags();
  };
  return options;
}

void WarnOfIdleFlags() {
  WarnOfIdleStrategyFlags();
  WarnUnless(IsFederated(), RoundFlags(), "--strategy=fedavg");
  WarnUnless(!IsFederated(), {"pass_num"}, "passes; fedavg counts --rounds and --local_epochs");
  WarnUnless(FLAGS_network == "tagspace", TagSpaceFlags(), "--network=tagspace");
  LOG_IF(WARNING, (FlagGiven("dp_sigma") || FlagGiven("dp_epsilon")) && FlagGiven("data_dir") &&
                      !FlagGiven("classes"))
      << "without --classes, the model's size shows the highest label in the data";
  const bool bag =
      FlagGiven("encoder") ? FLAGS_encoder == "bag" : PresetIsAuto() && !FLAGS_use_cuda;
  WarnUnless(!bag, {"hid_dim", "win_size"}, "--encoder=conv");
  WarnUnless(
      FLAGS_optimizer == "momentum" || FLAGS_optimizer == "adam" || FlagGiven("server_optimizer"),
      {"momentum"}, "--optimizer=momentum or adam");
}

void PartitionByDefault() {
  if (!IsFederated() || FlagGiven("partition")) return;
  if (NamesTrainers({.data = DataFromFlags(NetFromFlags().has_value())})) return;
  if (!FlagGiven("data_split")) return SetFlag("partition", "iid");
  if (FLAGS_data_split == "own" && FLAGS_trainers > 1 && PrivacyFromFlags().enabled()) {
    RefuseFlag("data_split",
               "every trainer would spend the privacy of the same rows; give --partition, or {id} "
               "in the path");
  }
}

Settings GivenTableSettings() {
  FlagNames given = TableFlags();
  std::erase_if(given, std::not_fn(FlagGiven));
  return SettingsOf(given);
}

}  // namespace rowhouse
