#ifndef MODELS_TEXT_ID_LISTS_H_
#define MODELS_TEXT_ID_LISTS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace rowhouse {

using Ids = std::span<const uint32_t>;

// Lists of ids in one array, whose memory is kept from batch to batch.
class IdLists {
 public:
  void Clear() {
    ids_.clear();
    starts_.resize(1);
  }

  // Builds the next list, one id at a time.
  void Push(uint32_t id) { ids_.push_back(id); }
  void EndList() { starts_.push_back(ids_.size()); }

  void Add(Ids list) {
    ids_.insert(ids_.end(), list.begin(), list.end());
    EndList();
  }

  size_t size() const { return starts_.size() - 1; }

  // Valid until the lists change.
  Ids operator[](size_t list) const {
    return {ids_.data() + starts_[list], starts_[list + 1] - starts_[list]};
  }

 private:
  std::vector<uint32_t> ids_;
  std::vector<size_t> starts_{0};
};

}  // namespace rowhouse

#endif  // MODELS_TEXT_ID_LISTS_H_
