#include "worker/data/partition.h"

#include <glog/logging.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "ps/base/random.h"
#include "worker/data/dirichlet.h"

namespace rowhouse {

namespace {

using Rows = std::vector<uint64_t>;
using Labels = std::span<const uint32_t>;

// Of `total` things cut into nearly even pieces, the size of one.
uint64_t PieceSize(uint64_t total, uint64_t pieces, uint64_t piece) {
  return total / pieces + (piece < total % pieces ? 1 : 0);
}

uint64_t PercentOf(uint64_t total, double percent) {
  return std::llround(static_cast<double>(total) * percent / 100);
}

class Dealer {
 public:
  Dealer(Labels labels, const PartitionOptions& options, uint32_t clients)
      : labels_(labels),
        options_(options),
        // Apart from the streams that training draws from the same seed.
        random_(Mix(options.seed, HashBytes("partition"))),
        pile_(labels.size()),
        parts_(clients) {
    std::iota(pile_.begin(), pile_.end(), 0);
    random_.Shuffle(pile_);
  }

  std::vector<Rows> Deal() && {
    for (uint32_t client = 0; client < parts_.size(); ++client) {
      parts_[client].reserve(SizeOf(client));
      Give(client, IidRowsOf(client));
    }
    std::ranges::stable_sort(pile_, {}, [&](uint64_t row) { return labels_[row]; });
    options_.kind == PartitionKind::kDirichlet ? DealByDirichlet() : DealShards();
    for (Rows& part : parts_) std::ranges::sort(part);
    return std::move(parts_);
  }

 private:
  uint64_t SizeOf(uint32_t client) const {
    return PieceSize(labels_.size(), parts_.size(), client);
  }

  // How many of its rows a client gets whatever their labels.
  uint64_t IidRowsOf(uint32_t client) const {
    switch (options_.kind) {
      case PartitionKind::kIid:
        return SizeOf(client);
      case PartitionKind::kMixed:
        return PercentOf(SizeOf(client), options_.percent_iid);
      case PartitionKind::kSomeIid:
        return client < PercentOf(parts_.size(), options_.percent_iid) ? SizeOf(client) : 0;
      default:
        return 0;
    }
  }

  // From the end of the pile.
  void Give(uint32_t client, uint64_t count) {
    const std::span<const uint64_t> rows = std::span(pile_).last(count);
    parts_[client].insert(parts_[client].end(), rows.begin(), rows.end());
    pile_.resize(pile_.size() - count);
  }

  // Shards are cut across the ends of labels, so that none is short. Each is sized for its owner.
  void DealShards() {
    const uint32_t each = options_.shards_per_client;
    std::vector<uint32_t> takers;
    for (uint32_t client = 0; client < parts_.size(); ++client) {
      if (parts_[client].size() < SizeOf(client)) takers.push_back(client);
    }
    const uint64_t count = options_.kind == PartitionKind::kShards ? parts_.size() : takers.size();
    if (count * each > labels_.size()) {
      Fail<InputError>(
          "more shards than examples: {} clients with {} each need {}, and there are {}; lower "
          "$trainers or $shards_per_client",
          count, each, count * each, labels_.size());
    }
    // `hand` has `each` shards for one taker after another, numbered in the order in which they are
    // cut.
    Rows hand(takers.size() * each);
    std::iota(hand.begin(), hand.end(), 0);
    random_.Shuffle(hand);
    if (options_.kind != PartitionKind::kShards) SpreadLabels(hand);

    Rows place_of(hand.size());
    for (size_t place = 0; place < hand.size(); ++place) place_of[hand[place]] = place;
    for (const uint64_t place : place_of) {
      const uint32_t client = takers[place / each];
      Give(client, PieceSize(SizeOf(client) - IidRowsOf(client), each, place % each));
    }
  }

  // Swaps shards so that a client's are of different labels, as far as the data readily allow.
  void SpreadLabels(Rows& hand) {
    constexpr int kTries = 50;
    const size_t each = options_.shards_per_client;
    std::vector<uint32_t> label_at(hand.size());
    for (size_t place = 0; place < hand.size(); ++place) {
      const double middle =
          (static_cast<double>(hand[place]) + 0.5) / static_cast<double>(hand.size());
      const auto from_the_end = static_cast<size_t>(middle * static_cast<double>(pile_.size()));
      label_at[place] = labels_[pile_[pile_.size() - 1 - from_the_end]];
    }
    const auto held = [&](size_t place, uint32_t label) {
      return std::ranges::count(std::span(label_at).subspan(place / each * each, each), label);
    };
    for (size_t place = 0; place < hand.size(); ++place) {
      ThrowIfInterrupted();
      for (int tries = 0; tries < kTries && held(place, label_at[place]) > 1; ++tries) {
        const size_t other = random_.Below(hand.size());
        if (held(place, label_at[other]) > 0 || held(other, label_at[place]) > 0) continue;
        std::swap(hand[place], hand[other]);
        std::swap(label_at[place], label_at[other]);
      }
    }
  }

  void DealByDirichlet() {
    // For each class, where its next row is in the pile, and how many are left.
    Rows next;
    Rows left;
    for (size_t i = 0; i < pile_.size(); ++i) {
      if (i == 0 || labels_[pile_[i]] != labels_[pile_[i - 1]]) {
        next.push_back(i);
        left.push_back(0);
      }
      ++left.back();
    }
    for (uint32_t client = 0; client < parts_.size(); ++client) {
      ThrowIfInterrupted();
      for (const uint32_t drawn :
           DrawDirichletClasses(left, SizeOf(client), options_.dirichlet_alpha, random_)) {
        parts_[client].push_back(pile_[next[drawn]++]);
      }
    }
  }

  Labels labels_;
  PartitionOptions options_;
  Random random_;
  // The rows that are yet to be dealt.
  Rows pile_;
  std::vector<Rows> parts_;
};

// The parts of `count` clients from `first`.
std::vector<RowCache> CopyParts(const RowCache& rows, const PartitionOptions& options,
                                uint32_t clients, uint32_t first, uint32_t count) {
  std::vector<uint32_t> labels;
  std::vector<uint32_t> cells;
  labels.reserve(rows.rows());
  cells.reserve(rows.rows());
  rows.Scan([&](const Example& row) {
    // Rows to which no tag applies are dealt with those of the commonest.
    labels.push_back(row.tags.empty() ? 0 : row.tags[0]);
    cells.push_back(CellsOf(row));
  });
  const std::vector<Rows> dealt = DealRows(labels, options, clients);

  std::vector<RowCache> parts;
  parts.reserve(count);
  std::vector<RowCache*> owners(rows.rows());
  for (const Rows& numbers : std::span(dealt).subspan(first, count)) {
    size_t bytes = 0;
    for (const uint64_t row : numbers) bytes += cells[row] * sizeof(uint32_t);
    // Only this limit changes: the blocks decide the order of a pass.
    RowCacheLimits limits;
    limits.memory_bytes = std::min(limits.memory_bytes, bytes);
    parts.emplace_back(limits);
    for (const uint64_t row : numbers) owners[row] = &parts.back();
  }
  size_t number = 0;
  rows.Scan([&](const Example& row) {
    if (RowCache* part = owners[number++]) part->Add(row);
  });
  return parts;
}

}  // namespace

std::vector<std::string_view> PartitionNames() {
  return {"iid", "shards", "mixed", "some_iid", "dirichlet"};
}

std::vector<std::vector<uint64_t>> DealRows(std::span<const uint32_t> labels,
                                            const PartitionOptions& options, uint32_t clients) {
  CHECK(clients > 0 && options.shards_per_client > 0);
  CHECK(options.percent_iid >= 0 && options.percent_iid <= 100);
  CHECK(options.dirichlet_alpha >= PartitionOptions::kLeastAlpha &&
        options.dirichlet_alpha <= PartitionOptions::kMostAlpha);
  return Dealer(labels, options, clients).Deal();
}

std::vector<RowCache> SplitRows(const RowCache& rows, const PartitionOptions& options,
                                uint32_t clients) {
  return CopyParts(rows, options, clients, 0, clients);
}

RowCache PartOf(const RowCache& rows, const PartitionOptions& options, uint32_t clients,
                uint32_t client) {
  CHECK_LT(client, clients);
  return std::move(CopyParts(rows, options, clients, client, 1)[0]);
}

}  // namespace rowhouse
