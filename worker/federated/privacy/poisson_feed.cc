#include "worker/federated/privacy/poisson_feed.h"

#include <array>
#include <cmath>

#include "ps/base/fail.h"
#include "ps/base/hash.h"
#include "ps/base/interrupt.h"

namespace rowhouse {
namespace {

class SecretNumbers {
 public:
  explicit SecretNumbers(const Secret& key) : key_(key) {}

  uint64_t Next() {
    const size_t at = taken_ % words_.size();
    if (at == 0) ReadStream(key_, taken_, words_);
    taken_ += 2;
    return uint64_t{words_[at]} << 32 | words_[at + 1];
  }

  // Uniform in (0, 1].
  double Unit() { return static_cast<double>((Next() >> 11) + 1) * 0x1p-53; }

 private:
  Secret key_;
  uint64_t taken_ = 0;
  std::array<uint32_t, 128> words_{};
};

}  // namespace

PoissonFeed::PoissonFeed(const RowCache& rows, double rate, uint64_t batches)
    : rows_(rows), rate_(rate), batches_(batches) {
  if (!(rate > 0 && rate <= 1)) {
    Fail<InputError>("the sampling rate is {}; give one above 0, and 1 at most", rate);
  }
  starts_.reserve(rows.rows() + 1);
  for (size_t index = 0; index < rows.blocks(); ++index) {
    ThrowIfInterrupted();
    const RowCache::Block block = rows.block(index);
    if (room_.size() < block.cells) room_.resize(block.cells);
    const uint32_t* const first = rows.Fetch(block, room_.data());
    const uint32_t* cell = first;
    for (uint64_t row = 0; row < block.rows; ++row) {
      starts_.push_back(block.offset + (cell - first));
      cell += CellsAt(cell);
    }
  }
  starts_.push_back(rows.cells());
}

uint64_t PoissonFeed::fingerprint() const { return Mix(rows_.rows()); }

Example PoissonFeed::RowNumber(uint64_t row) {
  const RowCache::Block alone{.first_row = row,
                              .rows = 1,
                              .offset = starts_[row],
                              .cells = starts_[row + 1] - starts_[row]};
  return RowAt(rows_.Fetch(alone, room_.data()));
}

void PoissonFeed::Read(uint32_t pass, uint64_t number, Batch& batch) {
  batch.Clear();
  if (number >= batches_) return;
  SecretNumbers numbers(Derive(key_, pass, number));
  // The gaps between sampled rows are geometric, so a batch costs what it holds.
  const double log_passed_over = std::log1p(-rate_);
  for (uint64_t row = 0;; ++row) {
    const double gap = std::log(numbers.Unit()) / log_passed_over;
    if (gap >= static_cast<double>(rows_.rows() - row)) break;
    row += static_cast<uint64_t>(gap);
    Example example = RowNumber(row);
    example.seed = numbers.Next();
    batch.Add(example);
  }
  batch.Add({});
}

}  // namespace rowhouse
