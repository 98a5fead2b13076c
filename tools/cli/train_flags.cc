#include "tools/cli/train_flags.h"

#include <functional>

#include "ps/table/spec_text.h"
#include "tools/cli/flags.h"
#include "tools/cli/shared_flags.h"
#include "tools/cli/text_flags.h"

DEFINE_string(train_dir, "train_data", "a folder of id files, as `prepare` writes them");
DEFINE_string(vocab_text_path, "vocab_text.txt", "the file that holds the number of words");
DEFINE_string(data_split, "shared",
              "shared: trainers divide the same rows; own: each trains on all of its own");

DEFINE_string(network, "tagspace", "the model: tagspace");
DEFINE_int32(emb_dim, 10, "components of a word's or tag's embedding");
DEFINE_int32(hid_dim, 1000, "filters of the convolution");
DEFINE_int32(win_size, 5, "words under a filter");
DEFINE_int32(neg_size, 3, "wrong tags drawn for each example");
DEFINE_double(margin, 0.1, "by how much the right tag's cosine should beat theirs");
DEFINE_double(word_dropout, 0, "the share of words left out of each example");

DEFINE_string(optimizer, "sgd", "sgd or adagrad");
DEFINE_double(base_lr, 0.01, "the learning rate");
DEFINE_int32(pass_num, 10, "passes over the data");
DEFINE_int32(num_devices, 1, "multiplies --batch_size");
DEFINE_uint64(seed, 1, "decides first weights, the order of rows, negatives and dropout");

DEFINE_int32(print_batch, 10, "batches between TRAIN lines");
DEFINE_string(summary, "", "a JSON file in which to describe the run");

namespace rowhouse {
namespace {

// The flags that shape the tables.
FlagNames TableFlags() {
  return {"network", "emb_dim", "hid_dim", "win_size", "optimizer", "base_lr"};
}

// Those, and the others that shape the result.
FlagNames ResultFlags() {
  return AllOf({TableFlags(),
                {"neg_size", "margin", "word_dropout", "pass_num", "batch_size", "num_devices",
                 "seed", "data_split"}});
}

Settings SettingsOf(const FlagNames& names) {
  Settings settings;
  for (const std::string_view name : names) {
    const gflags::CommandLineFlagInfo flag = FlagInfo(name);
    settings.push_back({flag.name, ShowFlagValue(flag, flag.current_value)});
  }
  return settings;
}

void RefuseIfGiven(const FlagNames& names, std::string_view problem) {
  for (const std::string_view name : names) {
    if (FlagGiven(name)) RefuseFlag(name, problem);
  }
}

std::variant<IdOptions, TextOptions> DataFromFlags() {
  if (FlagGiven("input")) {
    CheckFlagNotEmpty("input");
    RefuseIfGiven({"train_dir", "test_dir", "vocab_text_path", "vocab_tag_path"},
                  "that is for id files; with --input use --test_input, and no vocabulary");
    return TextOptionsFromFlags();
  }
  RefuseIfGiven(TextFlags(), "that is for raw text, and goes with --input");
  CheckFlagNotEmpty("train_dir");
  CheckFlagNotEmpty("vocab_text_path");
  return IdOptions{FLAGS_train_dir, FLAGS_test_dir, FLAGS_vocab_text_path, FLAGS_vocab_tag_path};
}

TagSpaceConfig NetworkFromFlags() {
  CheckFlagChoice("network", {"tagspace"});
  CheckFlagRange("emb_dim", 1, TagSpaceConfig::kMostEmbDim);
  CheckFlagRange("hid_dim", 1, TagSpaceConfig::kMostHidDim);
  CheckFlagRange("win_size", 1, TagSpaceConfig::kMostWinSize);
  CheckFlagRange("neg_size", 1, INT32_MAX);
  CheckFlagRange("margin", 0, 2);
  CheckFlagBelow("word_dropout", 0, 1);
  return {.emb_dim = static_cast<uint32_t>(FLAGS_emb_dim),
          .hid_dim = static_cast<uint32_t>(FLAGS_hid_dim),
          .win_size = static_cast<uint32_t>(FLAGS_win_size),
          .neg_size = static_cast<uint32_t>(FLAGS_neg_size),
          .margin = static_cast<float>(FLAGS_margin),
          .word_dropout = static_cast<float>(FLAGS_word_dropout)};
}

Optimizer OptimizerFromFlags() {
  const size_t kind = CheckFlagChoice("optimizer", ValueNames<OptimizerKind>());
  CheckFlagRange("base_lr", 1e-30, 1e38);
  return {.kind = static_cast<OptimizerKind>(kind), .rate = static_cast<float>(FLAGS_base_lr)};
}

TrainerOptions LoopFromFlags() {
  CheckFlagRange("pass_num", 1, 1'000'000);
  const int most_devices = kLargestBatch / FLAGS_batch_size;
  CheckFlagRange("num_devices", 1, most_devices);
  return {.split = static_cast<DataSplit>(CheckFlagChoice("data_split", {"shared", "own"})),
          .passes = static_cast<uint32_t>(FLAGS_pass_num),
          .batch_size = static_cast<uint32_t>(FLAGS_batch_size * FLAGS_num_devices),
          .seed = FLAGS_seed};
}

}  // namespace

FlagNames TrainFlags() {
  return AllOf({{"train_dir", "test_dir", "vocab_text_path", "vocab_tag_path"},
                TextFlags(),
                ResultFlags(),
                {"model_dir", "print_batch", "summary", "use_cuda"}});
}

TrainOptions TrainOptionsFromFlags() {
  CheckFlagOutputFile("summary");
  CheckFlagRange("print_batch", 1, INT32_MAX);
  return {.data = DataFromFlags(),
          .network = NetworkFromFlags(),
          .optimizer = OptimizerFromFlags(),
          .trainer = LoopFromFlags(),
          .settings = SettingsOf(ResultFlags()),
          .model_dir = FLAGS_model_dir,
          .summary = FLAGS_summary,
          .print_batch = static_cast<uint32_t>(FLAGS_print_batch),
          .logged_batch_size = static_cast<uint32_t>(FLAGS_batch_size)};
}

Settings GivenTableSettings() {
  FlagNames given = TableFlags();
  std::erase_if(given, std::not_fn(FlagGiven));
  return SettingsOf(given);
}

}  // namespace rowhouse
