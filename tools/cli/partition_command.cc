#include <fmt/format.h>
#include <glog/logging.h>

#include <algorithm>

#include "ps/base/fail.h"
#include "tools/cli/commands.h"
#include "tools/cli/flag_groups.h"
#include "tools/report/label_picture.h"
#include "worker/data/numbers.h"
#include "worker/data/partition_files.h"
#include "worker/job/idle_settings.h"
#include "worker/job/resolve.h"

namespace rowhouse {

namespace {

constexpr int kMostClients = 100'000;

OptionNames DataFlags() { return AllOf({{"data_dir"}, IdFlags(), TextFlags()}); }

// Refuses the flags of the other kinds of data.
void UseOnly(const CommandFlags& flags, const OptionNames& allowed) {
  flags.every[allowed[0]].CheckNotEmpty();
  for (const std::string_view name : DataFlags()) {
    if (!flags.every[name].given() || std::ranges::count(allowed, name) > 0) continue;
    flags.every[name].Refuse(fmt::format("that does not go with --{}; leave one out", allowed[0]));
  }
}

Dataset LoadDataOf(const CommandFlags& flags) {
  if (flags.data_dir.given()) {
    UseOnly(flags, {"data_dir", "tag_column"});
    return LoadNumbers({.data_dir = *flags.data_dir, .tag_column = TextFormatOf(flags).tag_column});
  }
  if (flags.input.given()) {
    UseOnly(flags, TextFlags());
    return LoadTextDataset(TextOptionsOf(flags));
  }
  if (std::error_code error; !flags.train_dir.given() && !exists(Path(*flags.train_dir), error)) {
    Fail<InputError>("no data to split; give --data_dir, --input or --train_dir");
  }
  UseOnly(flags, IdFlags());
  flags.vocab_text_path.CheckNotEmpty();
  return LoadIdDataset(
      {*flags.train_dir, *flags.test_dir, *flags.vocab_text_path, *flags.vocab_tag_path});
}

std::string Caption(const CommandFlags& flags, const PartitionOptions& options, uint64_t rows) {
  using enum PartitionKind;
  std::string caption = fmt::format("{} rows; trainers={}, partition={}", rows, *flags.trainers,
                                    PartitionNames()[static_cast<size_t>(options.kind)]);
  if (options.kind == kDirichlet) {
    caption += fmt::format(", dirichlet_alpha={}", options.dirichlet_alpha);
  } else if (options.kind != kIid) {
    caption += fmt::format(", shards_per_client={}", options.shards_per_client);
    if (options.kind != kShards) caption += fmt::format(", percent_iid={}", options.percent_iid);
  }
  return fmt::format("{}, partition_seed={}", caption, options.seed);
}

void RunPartition(CommandFlags& flags, const Operands& /*operands*/) {
  if (!flags.trainers.given()) Fail<InputError>("give --trainers, the number of clients");
  flags.trainers.Check(Between(1, kMostClients));
  flags.out.CheckNotEmpty();
  const PartitionOptions options = PartitionOf(flags);
  WarnOfIdlePartitionSettings(flags);
  CheckPartitionFolder(*flags.out);

  const Dataset dataset = LoadDataOf(flags);
  const uint64_t rows = dataset.train.rows();
  const std::vector<RowCache> parts = SplitRows(dataset.train, options, *flags.trainers);
  if (rows < parts.size()) {
    LOG(WARNING) << fmt::format("more clients than rows: those from {} on get none", rows);
  }
  const std::string picture = DrawLabels(parts, dataset.names ? &dataset.names->tags : nullptr,
                                         Caption(flags, options, rows));
  WritePartition(dataset, parts, picture, *flags.out, SystemDisk());
  fmt::print("{}: {} clients, {} training rows, {} test rows, {} labels\n", *flags.out,
             parts.size(), rows, dataset.test ? dataset.test->rows() : 0, dataset.tags);
}

}  // namespace

Command PartitionCommand() {
  return {
      .name = "partition",
      .summary = "Split a data set into a folder for each client, and draw their labels",
      .usage = "--trainers=N --out=DIR --data_dir=PATH|--input=PATH|--train_dir=PATH [FLAGS]",
      .example = "--data_dir=mnist --trainers=100 --partition=shards --out=clients",
      .flags = AllOf({{"trainers", "out"}, Tagged(JobConfig::kPartition), {"seed"}, DataFlags()}),
      .run = RunPartition};
}

}  // namespace rowhouse
