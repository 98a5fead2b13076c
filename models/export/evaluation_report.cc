#include "models/export/evaluation_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "models/export/json_file.h"
#include "models/export/tag_name.h"

namespace rowhouse {
namespace {

std::string Shown(double score, std::string_view undefined = "-") {
  return std::isnan(score) ? std::string(undefined) : fmt::format("{:.6f}", score);
}

std::string JsonNumber(double score) { return Shown(score, "null"); }

std::vector<uint32_t> ListedTags(const Scores& scores) {
  std::vector<uint32_t> tags;
  for (uint32_t tag = 0; tag < scores.tags.size(); ++tag) {
    if (scores.tags[tag].own + scores.tags[tag].predicted > 0) tags.push_back(tag);
  }
  std::ranges::stable_sort(tags, std::greater(),
                           [&](uint32_t tag) { return scores.tags[tag].own; });
  return tags;
}

std::string TagsAsJson(const Scores& scores, const TextNames* names) {
  std::string json;
  for (const uint32_t tag : ListedTags(scores)) {
    const TagCounts& counts = scores.tags[tag];
    json += fmt::format(
        R"({}{{"tag":{},"rows":{},"predicted":{},"precision":{},"recall":{},"f1":{}}})",
        json.empty() ? "" : ",", JsonString(TagName(names, tag)), counts.own, counts.predicted,
        JsonNumber(counts.precision()), JsonNumber(counts.recall()), JsonNumber(counts.f1()));
  }
  return '[' + json + ']';
}

}  // namespace

std::string ScoresAsFields(const Scores& scores) {
  const TagCounts total = scores.Total();
  return fmt::format("P@{0}:{1}\tR@{0}:{2}\tmean_rank:{3}\tcommonest_acc:{4}", scores.k,
                     Shown(total.precision()), Shown(total.recall()), Shown(scores.MeanRank()),
                     Shown(scores.ShareOf(scores.CommonestTag())));
}

std::string ClickScoresAsFields(const ClickScores& scores) {
  return fmt::format("auc:{}\tlog_loss:{}\tconstant_log_loss:{}", Shown(scores.auc),
                     Shown(scores.log_loss), Shown(scores.constant_log_loss));
}

std::string DecisionsAsFields(const Decided& decided) {
  return fmt::format("threshold:{}\tmicro_f1:{}\tmacro_f1:{}", Shown(decided.ranking.threshold),
                     Shown(decided.scores.MicroCounts().f1()), Shown(decided.scores.MacroF1()));
}

std::string TagTable(const Scores& scores, const TextNames* names) {
  std::string table;
  const auto add_columns = [&](const auto&... cells) {
    table += fmt::format("{:>9} {:>9} {:>9} {:>9} {:>9}  ", cells...);
  };
  add_columns("rows", "predicted", "precision", "recall", "F1");
  table += "tag\n";
  for (const uint32_t tag : ListedTags(scores)) {
    const TagCounts& counts = scores.tags[tag];
    add_columns(counts.own, counts.predicted, Shown(counts.precision()), Shown(counts.recall()),
                Shown(counts.f1()));
    AppendEscaped(TagName(names, tag), table);
    table += '\n';
  }
  return table;
}

std::string ScoresAsJson(uint32_t epoch, const Scores& scores, const TextNames* names, bool per_tag,
                         const std::optional<Decided>& decided) {
  std::string more;
  if (decided) {
    const TagCounts micro = decided->scores.MicroCounts();
    more = fmt::format(
        R"(,"threshold":{},"probabilities":{},"micro_precision":{},"micro_recall":{},"micro_f1":{},"macro_f1":{})",
        JsonNumber(decided->ranking.threshold), decided->ranking.probabilities,
        JsonNumber(micro.precision()), JsonNumber(micro.recall()), JsonNumber(micro.f1()),
        JsonNumber(decided->scores.MacroF1()));
  }
  if (const std::optional<ClickScores>& clicks = scores.clicks) {
    more +=
        fmt::format(R"(,"auc":{},"log_loss":{},"constant_log_loss":{})", JsonNumber(clicks->auc),
                    JsonNumber(clicks->log_loss), JsonNumber(clicks->constant_log_loss));
  }
  if (per_tag) more += R"(,"tags":)" + TagsAsJson(decided ? decided->scores : scores, names);
  const TagCounts total = scores.Total();
  const uint32_t commonest = scores.CommonestTag();
  return fmt::format(
      R"({{"epoch":{},"rows":{},"acc":{},"k":{},"precision":{},"recall":{},"mean_rank":{},)"
      R"("unknown_tags":{},"commonest_tag":{},"commonest_acc":{}{}}})",
      epoch, scores.examples, JsonNumber(scores.PrecisionAtOne()), scores.k,
      JsonNumber(total.precision()), JsonNumber(total.recall()), JsonNumber(scores.MeanRank()),
      scores.unknown_tags, JsonString(TagName(names, commonest)),
      JsonNumber(scores.ShareOf(commonest)), more);
}

}  // namespace rowhouse
