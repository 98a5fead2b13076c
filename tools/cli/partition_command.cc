#include <fmt/core.h>
#include <glog/logging.h>

#include <algorithm>

#include "ps/base/fail.h"
#include "tools/cli/cluster_flags.h"
#include "tools/cli/commands.h"
#include "tools/cli/flags.h"
#include "tools/cli/partition_flags.h"
#include "tools/cli/shared_flags.h"
#include "tools/cli/text_flags.h"
#include "tools/report/label_picture.h"
#include "worker/data/numbers.h"
#include "worker/data/partition_files.h"

namespace rowhouse {

namespace {

constexpr int kMostClients = 100'000;

FlagNames DataFlags() { return AllOf({{"data_dir"}, IdFlags(), TextFlags()}); }

// Refuses the flags of the other kinds of data.
void UseOnly(const FlagNames& allowed) {
  CheckFlagNotEmpty(allowed[0]);
  for (const std::string_view name : DataFlags()) {
    if (!FlagGiven(name) || std::ranges::count(allowed, name) > 0) continue;
    RefuseFlag(name, fmt::format("that does not go with --{}; leave one out", allowed[0]));
  }
}

Dataset LoadFromFlags() {
  if (FlagGiven("data_dir")) {
    UseOnly({"data_dir", "tag_column"});
    return LoadNumbers(
        {.data_dir = FLAGS_data_dir, .tag_column = TextFormatFromFlags().tag_column});
  }
  if (FlagGiven("input")) {
    UseOnly(TextFlags());
    return LoadTextDataset(TextOptionsFromFlags());
  }
  if (std::error_code error; !FlagGiven("train_dir") && !exists(Path(FLAGS_train_dir), error)) {
    Fail<InputError>("no data to split; give --data_dir, --input or --train_dir");
  }
  UseOnly(IdFlags());
  CheckFlagNotEmpty("vocab_text_path");
  return LoadIdDataset(
      {FLAGS_train_dir, FLAGS_test_dir, FLAGS_vocab_text_path, FLAGS_vocab_tag_path});
}

std::string Caption(const PartitionOptions& options, uint64_t rows) {
  using enum PartitionKind;
  std::string caption = fmt::format("{} rows; trainers={}, partition={}", rows, FLAGS_trainers,
                                    PartitionNames()[static_cast<size_t>(options.kind)]);
  if (options.kind == kDirichlet) {
    caption += fmt::format(", dirichlet_alpha={}", options.dirichlet_alpha);
  } else if (options.kind != kIid) {
    caption += fmt::format(", shards_per_client={}", options.shards_per_client);
    if (options.kind != kShards) caption += fmt::format(", percent_iid={}", options.percent_iid);
  }
  return fmt::format("{}, partition_seed={}", caption, options.seed);
}

void RunPartition(const Operands& /*operands*/) {
  if (!FlagGiven("trainers")) Fail<InputError>("give --trainers, the number of clients");
  CheckFlagRange("trainers", 1, kMostClients);
  CheckFlagNotEmpty("out");
  const PartitionOptions options = PartitionFromFlags();
  CheckPartitionFolder(FLAGS_out);

  const Dataset dataset = LoadFromFlags();
  const uint64_t rows = dataset.train.rows();
  const std::vector<RowCache> parts = SplitRows(dataset.train, options, FLAGS_trainers);
  if (rows < parts.size()) {
    LOG(WARNING) << fmt::format("more clients than rows: those from {} on get none", rows);
  }
  const std::string picture =
      DrawLabels(parts, dataset.names ? &dataset.names->tags : nullptr, Caption(options, rows));
  WritePartition(dataset, parts, picture, FLAGS_out, SystemDisk());
  fmt::print("{}: {} clients, {} training rows, {} test rows, {} labels\n", FLAGS_out, parts.size(),
             rows, dataset.test ? dataset.test->rows() : 0, dataset.tags);
}

}  // namespace

Command PartitionCommand() {
  return {.name = "partition",
          .summary = "Split a data set into a folder for each client, and draw their labels",
          .usage = "--trainers=N --out=DIR --data_dir=PATH|--input=PATH|--train_dir=PATH [FLAGS]",
          .example = "--data_dir=mnist --trainers=100 --partition=shards --out=clients",
          .flags = AllOf({{"trainers", "out"}, PartitionFlags(), {"seed"}, DataFlags()}),
          .run = RunPartition};
}

}  // namespace rowhouse
