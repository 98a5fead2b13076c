#include "worker/job/baseline.h"

#include <fmt/format.h>
#include <glog/logging.h>

#include <algorithm>

#include "models/export/tag_name.h"
#include "ps/base/fail.h"

namespace rowhouse {

void LogBaseline(std::string_view subject, double accuracy, const RowCache& rows,
                 const Dataset& data) {
  const uint32_t tag = CommonestTag(data);
  uint64_t hits = 0;
  rows.Scan([&](const Example& example) { hits += std::ranges::count(example.tags, tag); });
  const double baseline = static_cast<double>(hits) / static_cast<double>(rows.rows());
  LOG(INFO) << fmt::format(
      "{} scores {:.4f}; always answering \"{}\", the commonest tag, scores {:.4f}", subject,
      accuracy, TagName(data.names ? &*data.names : nullptr, tag), baseline);
  // The best of a trial's passes is a little lucky.
  constexpr double kChance = 0.005;
  if (accuracy > baseline + kChance * (1 - baseline)) return;
  LOG(WARNING) << Spell(
      "the model is no better than the commonest tag; check the text and tag columns, "
      "and that the test rows are like the training rows; then try more rows, "
      "$preset=auto, or $optimizer=adagrad with a larger $pass_num");
}

std::string DescribeScores(const ClickScores& scores) {
  return fmt::format(
      "AUC {:.4f}, log loss {:.4f}; a constant prediction has AUC 0.5, log loss {:.4f}", scores.auc,
      scores.log_loss, scores.constant_log_loss);
}

void WarnUnlessBetter(const ClickScores& scores) {
  LOG_IF(WARNING, scores.log_loss >= scores.constant_log_loss && scores.constant_log_loss > 0)
      << Spell(
             "the model is no better than a constant prediction; try fewer passes or rounds, and "
             "check $tag_column, the kinds of the columns, and that the test rows are like the "
             "training rows");
}

}  // namespace rowhouse
