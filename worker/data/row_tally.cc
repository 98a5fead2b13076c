#include "worker/data/row_tally.h"

#include <fmt/format.h>
#include <glog/logging.h>

namespace rowhouse {

void RowTally::Add(const Place& place) {
  if (++count_ > kMostNamed) return;
  if (count_ > 1) places_ += ", ";
  if (place.file != last_file_) places_ += fmt::format("{}:", place.file);
  places_ += std::to_string(place.line);
  last_file_ = place.file;
}

void RowTally::Warn(std::string_view what) const {
  if (count_ == 0) return;
  const std::string others =
      count_ <= kMostNamed ? "" : fmt::format(" and {} more", count_ - kMostNamed);
  LOG(WARNING) << places_ << others << ": " << what;
}

}  // namespace rowhouse
