#include <algorithm>

#include "models/text/unicode.h"
#include "ps/base/fail.h"
#include "worker/job/resolve.h"

namespace rowhouse {
namespace {

std::vector<std::string> ColumnsIn(const Option<std::string>& option) {
  std::vector<std::string> columns;
  const std::string_view list = *option;
  for (size_t start = 0; !list.empty() && start <= list.size();) {
    const size_t end = std::min(list.find(',', start), list.size());
    const std::string_view column = Strip(list.substr(start, end - start));
    if (column.empty() || std::ranges::count(columns, column) > 0)
      option.Refuse("name each column once, as in title,body or 2,3");
    columns.emplace_back(column);
    start = end + 1;
  }
  return columns;
}

}  // namespace

TextFormat TextFormatOf(const JobConfig& config) {
  constexpr std::array kFormats = {
      InputFormat::kAuto,      InputFormat::kCsv,      InputFormat::kTsv,  InputFormat::kFastText,
      InputFormat::kJsonLines, InputFormat::kTagFirst, InputFormat::kFiles};
  TextFormat format{.input_format = kFormats.at(config.input_format.Choice()),
                    .tag_column = std::string(Strip(*config.tag_column)),
                    .text_columns = ColumnsIn(config.text_column),
                    .tag_separator = *config.tag_separator,
                    .label_prefix = *config.label_prefix};
  const bool has_label_words =
      IsListed(*config.input_format, "auto fasttext") && !format.NamesColumns();
  if (config.label_prefix.changed() && !has_label_words)
    config.label_prefix.Refuse(
        Spell("that is for lines of words; leave out $input_format and the columns"));
  if (format.label_prefix.empty() || format.label_prefix.find_first_of(" \t") != std::string::npos)
    config.label_prefix.Refuse(
        Spell("give the start of a word; for `TAG text`, give $input_format=tag_first"));
  if (IsListed(*config.input_format, "fasttext tag_first files") && format.NamesColumns())
    config.input_format.Refuse("that format has no columns; leave out the flags that name them");
  return format;
}

TextOptions TextOptionsOf(const JobConfig& config) {
  config.tokenizer.Check();
  return {.input = *config.input,
          .test_input = *config.test_input,
          .format = TextFormatOf(config),
          .tokenizer = TokenizerNamed(*config.tokenizer).value_or(TokenizerKind::kPunctuation)};
}

ClickOptions ClickOptionsOf(const JobConfig& config) {
  if (!IsListed(*config.input_format, "auto csv tsv jsonl"))
    config.input_format.Refuse(
        "that is for text; a click log is csv, tsv or jsonl, and auto also reads libsvm and "
        "libffm");
  const TextFormat format = TextFormatOf(config);
  return {.input = *config.input,
          .test_input = *config.test_input,
          .format = format.input_format,
          .label_column = format.tag_column,
          .id_columns = ColumnsIn(config.id_columns),
          .ignore_columns = ColumnsIn(config.ignore_columns)};
}

PartitionOptions PartitionOf(const JobConfig& config) {
  const auto kind = static_cast<PartitionKind>(config.partition.Choice(PartitionNames()));
  config.all.Check(config.all.Tagged(JobConfig::kPartition));
  config.dirichlet_alpha.Check(
      Between(PartitionOptions::kLeastAlpha, PartitionOptions::kMostAlpha));
  return {.kind = kind,
          .seed = config.partition_seed.given() ? *config.partition_seed : *config.seed,
          .shards_per_client = static_cast<uint32_t>(*config.shards_per_client),
          .percent_iid = *config.percent_iid,
          .dirichlet_alpha = *config.dirichlet_alpha};
}

TierOptions TierOptionsOf(const JobConfig& config, uint32_t server) {
  config.cache_gb.Check();
  if (!config.disk_dir.given()) {
    config.cache_gb.RefuseIfGiven(Spell("without $disk_dir all rows stay in memory"));
    return {};
  }
  config.disk_dir.CheckNotEmpty();
  return TierOptions::In(*config.disk_dir, server, *config.cache_gb);
}

SnapshotPlan SnapshotPlanOf(const JobConfig& config, std::string_view role, uint32_t index) {
  const OptionNames names = config.all.Tagged(JobConfig::kSnapshots);
  if (config.snapshot_dir.given()) config.snapshot_dir.CheckNotEmpty();
  config.all.Check(names);
  if (config.snapshot_dir->empty()) {
    config.all.RefuseIfGiven(names, Spell("without $snapshot_dir no snapshot would be taken"));
    return {};
  }
  SnapshotPlan plan{{Path(*config.snapshot_dir) / fmt::format("{}_{}", role, index)},
                    {.steps = static_cast<uint64_t>(*config.snapshot_steps)}};
  if (config.snapshot_secs.given()) plan.pace.interval = FromSeconds(*config.snapshot_secs);
  if (config.snapshot_keep.given()) plan.pace.keep = *config.snapshot_keep;
  return plan;
}

}  // namespace rowhouse
