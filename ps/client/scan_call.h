#ifndef PS_CLIENT_SCAN_CALL_H_
#define PS_CLIENT_SCAN_CALL_H_

#include <optional>
#include <vector>

#include "ps/client/call.h"
#include "ps/table/sparse_table.h"

namespace rowhouse {

// Fetches the next piece of a sparse table's rows, from the shard that holds the cursor's
// partition.
class ScanCall final : public Call {
 public:
  ScanCall(const TableSpec& table, ScanCursor from, uint32_t shards, bool with_states)
      : table_(table), from_(from), shards_(shards), with_states_(with_states) {}

  // Once the call is done. There may be no keys and yet be more.
  const std::vector<Key>& keys() const { return keys_; }
  const std::vector<float>& values() const { return values_; }
  const std::vector<float>& states() const { return states_; }
  std::optional<ScanCursor> rest() const { return rest_; }

  size_t Requests(uint32_t shard) const override;
  Request Encode(uint32_t shard, size_t request, const RequestId& id) const override;
  void Deliver(uint32_t shard, size_t request, const wire::Answer& answer) override;

 private:
  const TableSpec& table_;
  ScanCursor from_;
  uint32_t shards_;
  bool with_states_;
  std::vector<Key> keys_;
  std::vector<float> values_;
  std::vector<float> states_;
  std::optional<ScanCursor> rest_;
};

}  // namespace rowhouse

#endif  // PS_CLIENT_SCAN_CALL_H_
