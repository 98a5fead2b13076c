#include "worker/data/label_column.h"

#include <algorithm>
#include <cmath>

#include "ps/base/fail.h"
#include "worker/data/numbers.h"

namespace rowhouse {

bool IsLabel(float value) {
  return value >= 0 && value < kMostClasses && value == std::floor(value);
}

void FailAtLabel(const Place& place, std::string_view text) {
  Fail<InputError>(
      "{}:{}: the label is {}; make it a whole number from 0 to {}, or name another column with "
      "$tag_column",
      place.file, place.line, Quote(text), kMostClasses - 1);
}

void LabelCandidate::Add(float value, std::string_view text, const Place& place) {
  ++rows_;
  if (IsLabel(value)) {
    const auto label = static_cast<size_t>(value);
    if (label >= seen_.size()) seen_.resize(label + 1);
    seen_[label] = true;
    return;
  }
  if (!fault_) fault_ = Fault{std::string(place.file), place.line, std::string(text)};
  // Labels of -1 and 1 are refused, but they are no reason to take the other column.
  if (value != -1) ++misfits_;
}

bool LabelCandidate::LooksUsual() const {
  const auto classes = static_cast<size_t>(std::ranges::count(seen_, true)) + (fault_ ? 1 : 0);
  return classes >= 2 && (seen_[0] || seen_[1]) && 2 * classes > seen_.size() &&
         2 * classes <= rows_;
}

std::string LabelCandidate::DescribeFault() const {
  return fmt::format("{} at {}:{}", Quote(fault_->text), fault_->file, fault_->line);
}

void LabelCandidate::Check() const {
  if (fault_) FailAtLabel({.file = fault_->file, .line = fault_->line}, fault_->text);
}

size_t ChooseLabelColumn(const LabelCandidate& first, const LabelCandidate& last,
                         bool is_whole_data_set, std::string_view source) {
  if (first.IsRuledOut() && last.IsRuledOut()) {
    Fail<InputError>(
        "{}: no labels, which are whole numbers from 0: the first column has {} and the last {}; "
        "name their column with $tag_column",
        source, first.DescribeFault(), last.DescribeFault());
  }
  bool is_first = last.IsRuledOut();
  if (!first.IsRuledOut() && !last.IsRuledOut()) {
    if (!is_whole_data_set || first.LooksUsual() == last.LooksUsual()) {
      Fail<InputError>(
          "{}: the first and the last column may both be the labels; give $tag_column={} or "
          "$tag_column={}, or a header that calls one \"label\"",
          source, first.column() + 1, last.column() + 1);
    }
    is_first = first.LooksUsual();
  }
  const LabelCandidate& chosen = is_first ? first : last;
  chosen.Check();
  return chosen.column();
}

}  // namespace rowhouse
