#include "worker/strategy/replica.h"

#include <algorithm>

#include "ps/base/interrupt.h"
#include "ps/table/key_set.h"
#include "ps/table/vector_math.h"

namespace rowhouse {
namespace {

// The rows with these numbers, or all of a dense table.
TableView Select(const TableView& all, std::span<const uint32_t> numbers, ViewScratch& scratch) {
  scratch.rows.resize(numbers.size());
  for (size_t i = 0; i < numbers.size(); ++i) scratch.rows[i] = all.rows[numbers[i]];
  return {all.dense, scratch.rows};
}

}  // namespace

// The round's rows of one table.
class Replica::Copy {
 public:
  Copy(const TableSpec& table, LocalStore& changed) : table_(table), changed_(changed) {}

  void ForgetPlan() {
    planned_.Reset(planned_.size());
    reads_.clear();
  }

  Pull plan() const { return {&table_, planned_.keys()}; }

  void Plan(std::span<const Key> keys) {
    planned_.Reserve(keys.size());
    for (const Key key : keys) reads_.push_back(planned_.Add(key));
  }

  void Load(const TableView& view) {
    loaded_ = view;
    rows_.assign(view.rows.begin(), view.rows.end());
    next_read_ = 0;
    moved_.clear();
    numbers_.clear();
    if (!view.dense.empty()) dense_ = changed_.Overwrite({&table_}, view, scratch_).dense;
  }

  // Moves those of the rows that this round has not pushed before.
  void WillPush(std::span<const Key> keys) {
    if (table_.kind == TableKind::kDense) return;
    const size_t known = moved_.size();
    for (const Key key : keys) {
      const uint32_t number = planned_.Add(key);
      if (rows_.at(number) != loaded_.rows[number]) continue;
      moved_.push_back(key);
      numbers_.push_back(number);
    }
    if (moved_.size() == known) return;
    const Pull fresh{&table_, std::span(moved_).subspan(known)};
    const auto numbers = std::span(numbers_).subspan(known);
    const TableView homes = changed_.Overwrite(fresh, Select(loaded_, numbers, scratch_), scratch_);
    for (size_t i = 0; i < numbers.size(); ++i) rows_[numbers[i]] = homes.rows[i];
  }

  TableView NextView(size_t keys, ViewScratch& scratch) {
    next_read_ += keys;
    return Select({dense_, rows_}, std::span(reads_).subspan(next_read_ - keys, keys), scratch);
  }

  Push Difference(Action action) {
    const auto moved_values = [&](const TableView& all) {
      return Flatten(Select(all, numbers_, scratch_), table_, scratch_.values);
    };
    const TableView now{dense_, rows_};
    const std::span<const float> minuend = moved_values(action == Action::kAdd ? now : loaded_);
    differences_.resize(minuend.size());
    std::ranges::copy(minuend, differences_.begin());
    Accumulate(-1, moved_values(action == Action::kAdd ? loaded_ : now), differences_.data());
    return {&table_, moved_, differences_, action};
  }

  Push WithProximalTerm(Push gradient, float factor) {
    differences_.resize(gradient.values.size());
    const size_t width = gradient.keys.empty() ? gradient.values.size() : table_.width;
    for (size_t i = 0; i * width < gradient.values.size(); ++i) {
      const Key key = gradient.keys.empty() ? 0 : gradient.keys[i];
      const auto row_in = [&](const TableView& all) {
        return table_.kind == TableKind::kDense ? &all.dense[key * width]
                                                : all.rows[planned_.Add(key)];
      };
      const std::span row(&differences_[i * width], width);
      std::ranges::copy(gradient.values.subspan(i * width, width), row.begin());
      Accumulate(factor, {row_in({dense_, rows_}), width}, row.data());
      Accumulate(-factor, {row_in(loaded_), width}, row.data());
    }
    gradient.values = differences_;
    return gradient;
  }

 private:
  const TableSpec& table_;
  LocalStore& changed_;
  // Numbers the keys, as `loaded_` and `rows_` are ordered.
  KeySet planned_;
  // The numbers of the keys that the steps pull, in order, which spares them a second look-up.
  std::vector<uint32_t> reads_;
  size_t next_read_ = 0;
  TableView loaded_;
  // Where the values are now.
  std::span<const float> dense_;
  std::vector<const float*> rows_;
  // The keys that were pushed, and their numbers.
  std::vector<Key> moved_;
  std::vector<uint32_t> numbers_;
  ViewScratch scratch_;
  Floats differences_;
};

Replica::Replica(std::function<void(TableSpec&)> adjust) : adjust_(std::move(adjust)) {}
Replica::~Replica() = default;

Task Replica::Declare(std::span<const TableSpec> tables) {
  tables_ = tables;
  for (const TableSpec& table : tables) copies_.emplace_back(table, changed_);
  std::vector<TableSpec> plain(tables.begin(), tables.end());
  for (TableSpec& table : plain) {
    // So that rows stay in place.
    table.precision = Precision::kFloat32;
    table.retention = {};
    adjust_(table);
  }
  co_await changed_.Declare(plain);
}

std::vector<Pull> Replica::Plan(const Round& round) {
  for (Copy& copy : copies_) copy.ForgetPlan();
  bool has_batch = false;
  // Dense tables come whole, so one batch says as much as all.
  const bool all_dense = std::ranges::count(tables_, TableKind::kSparse, &TableSpec::kind) == 0;
  for (uint64_t step = round.first; step < round.end && !(all_dense && has_batch); ++step) {
    ThrowIfInterrupted();
    const std::vector<Pull> pulls = round.pulls_of(step);
    has_batch |= !pulls.empty();
    for (size_t t = 0; t < pulls.size(); ++t) copies_[t].Plan(pulls[t].keys);
  }
  if (!has_batch) return {};
  std::vector<Pull> pulls(copies_.size());
  std::ranges::transform(copies_, pulls.begin(), &Copy::plan);
  return pulls;
}

void Replica::Load(std::span<const TableView> views) {
  loaded_ = !views.empty();
  for (size_t t = 0; t < views.size(); ++t) copies_[t].Load(views[t]);
}

std::vector<Push> Replica::Differences(Action action) {
  if (!loaded_) return {};
  std::vector<Push> pushes(copies_.size());
  std::ranges::transform(copies_, pushes.begin(),
                         [=](Copy& copy) { return copy.Difference(action); });
  return pushes;
}

void Replica::AddProximalTerm(std::span<Push> gradients, float factor) {
  for (size_t t = 0; t < gradients.size(); ++t) {
    if (!tables_[t].holds_statistics)
      gradients[t] = copies_[t].WithProximalTerm(gradients[t], factor);
  }
}

void Replica::Run(Exchange step, Transfer& transfer) {
  for (size_t t = 0; t < step.pushes.size(); ++t) copies_[t].WillPush(step.pushes[t].keys);
  changed_.Start({.pushes = std::move(step.pushes)}, transfer);
  transfer.scratch.resize(copies_.size());
  for (size_t t = 0; t < step.pulls.size(); ++t)
    transfer.views.push_back(copies_[t].NextView(step.pulls[t].keys.size(), transfer.scratch[t]));
}

}  // namespace rowhouse
