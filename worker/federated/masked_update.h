#ifndef WORKER_FEDERATED_MASKED_UPDATE_H_
#define WORKER_FEDERATED_MASKED_UPDATE_H_

#include <cstdint>
#include <span>
#include <vector>

#include "ps/client/exchange.h"

namespace rowhouse {

// What is summed under secure aggregation: all tables, which are dense, and then a few scores.
class MaskedUpdate {
 public:
  // The mean loss, the accuracy, and 1 if that loss was too large for its word.
  static constexpr size_t kScores = 3;

  // All zeros.
  explicit MaskedUpdate(size_t values) : words_(values + kScores) {}

  std::span<uint32_t> words() { return words_; }
  std::span<uint32_t> scores() { return words().last(kScores); }

  // The exchange that stages these words as the values of the pushes' tables.
  Exchange Stage(std::vector<Push> pushes) const {
    // The values are only ever copied as bytes.
    const auto* next = reinterpret_cast<const float*>(words_.data());
    for (Push& push : pushes) {
      push.values = {next, push.table->rows * push.table->width};
      next += push.values.size();
    }
    return {.pushes = std::move(pushes), .staging = Staging::kMasked};
  }

  static size_t ValuesOf(std::span<const Push> pushes) {
    size_t values = 0;
    for (const Push& push : pushes) values += push.table->rows * push.table->width;
    return values;
  }

 private:
  std::vector<uint32_t> words_;
};

}  // namespace rowhouse

#endif  // WORKER_FEDERATED_MASKED_UPDATE_H_
