#ifndef WORKER_DATA_ROW_TALLY_H_
#define WORKER_DATA_ROW_TALLY_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "worker/data/input_files.h"

namespace rowhouse {

// Counts the rows that have some fault, to warn of them once and not at each.
class RowTally {
 public:
  void Add(const Place& place);

  // Logs "FILE:3, 8, 9: what", if there is any row.
  void Warn(std::string_view what) const;

  uint64_t count() const { return count_; }

 private:
  static constexpr uint64_t kMostNamed = 20;

  uint64_t count_ = 0;
  std::string places_;
  std::string last_file_;
};

}  // namespace rowhouse

#endif  // WORKER_DATA_ROW_TALLY_H_
