#include "worker/row_sorter.h"

#include <algorithm>
#include <queue>

#include "ps/base/bytes.h"
#include "ps/base/interrupt.h"

namespace rowhouse {

class RowSorter::RunReader {
 public:
  // With a width of 0 it reads only keys.
  RunReader(const TemporaryFile& file, Run run, size_t width, size_t at_a_time)
      : file_(file), run_(run), width_(width), at_a_time_(at_a_time) {
    Fill();
  }

  Key key() const { return keys_[next_]; }
  const float* row() const { return values_.data() + next_ * width_; }

  // False at the end.
  bool Advance() {
    if (++next_ == keys_.size()) Fill();
    return !keys_.empty();
  }

 private:
  void Fill() {
    keys_.resize(std::min<uint64_t>(at_a_time_, run_.rows - read_));
    values_.resize(keys_.size() * width_);
    file_.Read(run_.offset + read_ * sizeof(Key), std::as_writable_bytes(std::span(keys_)));
    file_.Read(run_.offset + run_.rows * sizeof(Key) + read_ * width_ * sizeof(float),
               std::as_writable_bytes(std::span(values_)));
    read_ += keys_.size();
    next_ = 0;
  }

  const TemporaryFile& file_;
  const Run run_;
  const size_t width_;
  const size_t at_a_time_;
  uint64_t read_ = 0;
  size_t next_ = 0;
  std::vector<Key> keys_;
  Floats values_;
};

RowSorter::RowSorter(size_t width, size_t run_bytes)
    : width_(width),
      run_rows_(run_bytes / (sizeof held_[0] + width * sizeof(float)) + 1),
      piece_rows_(run_rows_ / 128 + 1) {
  held_.reserve(run_rows_);
  values_.reserve(run_rows_ * width);
}

void RowSorter::Add(std::span<const Key> keys, std::span<const float> values) {
  ThrowIfInterrupted();
  for (size_t i = 0; i < keys.size(); ++i) {
    if (held_.size() == run_rows_) WriteRun();
    held_.emplace_back(keys[i], held_.size());
    values_.insert(values_.end(), values.data() + i * width_, values.data() + (i + 1) * width_);
  }
  rows_ += keys.size();
}

void RowSorter::VisitHeld(bool with_values, const Visitor& visit) const {
  std::vector<Key> keys;
  Floats values;
  for (const auto& [key, place] : held_) {
    if (keys.size() == piece_rows_) {
      visit(keys, values);
      keys.clear();
      values.clear();
    }
    keys.push_back(key);
    const float* row = values_.data() + place * width_;
    if (with_values) values.insert(values.end(), row, row + width_);
  }
  visit(keys, values);
}

void RowSorter::WriteRun() {
  std::ranges::sort(held_);
  runs_.push_back({file_.size(), held_.size()});
  VisitHeld(false, [this](auto keys, auto /*values*/) { file_.Append(AsBytes(keys)); });
  VisitHeld(true, [this](auto /*keys*/, auto values) { file_.Append(AsBytes(values)); });
  held_.clear();
  values_.clear();
}

void RowSorter::Visit(bool with_values, const Visitor& visit) {
  if (runs_.empty()) {
    if (!std::ranges::is_sorted(held_)) std::ranges::sort(held_);
    return VisitHeld(with_values, visit);
  }
  if (!held_.empty()) WriteRun();
  const size_t width = with_values ? width_ : 0;
  std::vector<RunReader> readers;
  readers.reserve(runs_.size());
  using Head = std::pair<Key, size_t>;
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  for (const Run& run : runs_) {
    readers.emplace_back(file_, run, width, std::min(piece_rows_, run_rows_ / runs_.size() + 1));
    heads.emplace(readers.back().key(), readers.size() - 1);
  }
  std::vector<Key> keys;
  Floats values;
  while (!heads.empty()) {
    const size_t least = heads.top().second;
    RunReader& reader = readers[least];
    heads.pop();
    keys.push_back(reader.key());
    values.insert(values.end(), reader.row(), reader.row() + width);
    if (reader.Advance()) heads.emplace(reader.key(), least);
    if (keys.size() < piece_rows_ && !heads.empty()) continue;
    ThrowIfInterrupted();
    visit(keys, values);
    keys.clear();
    values.clear();
  }
}

}  // namespace rowhouse
