#include "worker/strategy/geo.h"

#include <algorithm>

#include "ps/base/interrupt.h"
#include "ps/table/vector_math.h"

namespace rowhouse {

void Geo::Tracker::WillRead(std::span<const Key> keys) {
  if (read_.size() + keys.size() > room_) {
    const std::vector<Key> known(read_.keys().begin(), read_.keys().end());
    room_ = 2 * (known.size() + keys.size());
    Clear();
    for (const Key key : known) read_.Add(key);
  }
  for (const Key key : keys) read_.Add(key);
}

Push Geo::Tracker::Difference(const TableView& before, const TableView& after) {
  differences_.assign(after.dense.begin(), after.dense.end());
  Accumulate(-1, before.dense, differences_.data());

  const size_t width = table_->width;
  changed_.clear();
  for (size_t i = 0; i < after.rows.size(); ++i) {
    const std::span now(after.rows[i], width);
    if (std::equal(now.begin(), now.end(), before.rows[i])) continue;
    changed_.push_back(read_.keys()[i]);
    differences_.resize(changed_.size() * width);
    std::transform(now.begin(), now.end(), before.rows[i],
                   std::span(differences_).last(width).begin(), std::minus());
  }
  return {table_, changed_, differences_, Action::kAdd};
}

Task Geo::Declare(std::span<const TableSpec> tables) {
  // The shared tables only add, and so need no optimiser state. The replica must not lose a row in
  // the middle of a round.
  std::vector<TableSpec> shared(tables.begin(), tables.end());
  std::vector<TableSpec> own = shared;
  for (TableSpec& table : shared) table.optimizer = {};
  for (TableSpec& table : own) table.retention = {};
  co_await shared_.Declare(shared);
  co_await replica_.Declare(own);
  for (const TableSpec& table : tables) trackers_.emplace_back(table);
}

Exchange Geo::Pulls() const {
  Exchange exchange;
  if (!has_batch_) return exchange;
  for (const Tracker& tracker : trackers_) exchange.pulls.push_back(tracker.pull());
  return exchange;
}

Task Geo::BeginRound(const Round& round) {
  has_batch_ = false;
  for (Tracker& tracker : trackers_) tracker.Clear();
  for (uint64_t step = round.first; step < round.end; ++step) {
    ThrowIfInterrupted();
    const std::vector<Pull> pulls = round.pulls_of(step);
    has_batch_ |= !pulls.empty();
    for (size_t t = 0; t < pulls.size(); ++t) trackers_[t].WillRead(pulls[t].keys);
  }

  // The shared tables cannot change meanwhile: their next step waits for this trainer.
  Exchange refresh = Pulls();
  co_await shared_.Run(refresh, before_);
  for (size_t t = 0; t < before_.views.size(); ++t) {
    replica_.Overwrite(trackers_[t].pull(), before_.views[t]);
  }
}

Task Geo::EndRound() {
  Exchange read = Pulls();
  co_await replica_.Run(read, after_);
  Exchange share{.meeting = team_.Mean(has_batch_)};
  for (size_t t = 0; t < after_.views.size(); ++t) {
    share.pushes.push_back(trackers_[t].Difference(before_.views[t], after_.views[t]));
  }
  co_await shared_.Run(share, after_);
}

}  // namespace rowhouse
