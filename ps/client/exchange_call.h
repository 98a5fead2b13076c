#ifndef PS_CLIENT_EXCHANGE_CALL_H_
#define PS_CLIENT_EXCHANGE_CALL_H_

#include <vector>

#include "ps/client/call.h"
#include "ps/client/exchange.h"
#include "ps/client/options.h"
#include "ps/wire/codec.h"

namespace rowhouse {

// Routes an exchange to the shards and cuts it into requests of bounded size. For each shard the
// pushes come first, the rendezvous rides on the last of them, and the pulls start there, so a step
// of ordinary size is one request to each.
class ExchangeCall final : public Call {
 public:
  // Checks the whole exchange, so that nothing is sent of one that is wrong.
  ExchangeCall(Exchange exchange, const SessionOptions& options);

  size_t Requests(uint32_t shard) const override { return parts_[shard].size(); }
  bool Changes() const override { return !exchange_.pushes.empty() || exchange_.rendezvous; }
  Changing ChangingOf(uint32_t shard, size_t request) const override;
  Request Encode(uint32_t shard, size_t request, const RequestId& id) const override;
  void Deliver(uint32_t shard, size_t request, const wire::Answer& answer) override;

 private:
  // Some rows of one push or pull: the caller's rows [first, first + count) or, where keys were
  // routed, the rows that `positions` lists.
  struct Slice {
    size_t index = 0;
    uint64_t first = 0;
    uint64_t count = 0;
    const uint32_t* positions = nullptr;
    bool last = false;

    uint64_t operator[](size_t i) const {
      return positions != nullptr ? positions[first + i] : first + i;
    }
  };

  struct RowBytes {
    size_t key;
    size_t values;
  };
  static constexpr RowBytes kIndexBytes{sizeof(uint32_t), sizeof(float)};

  // One request.
  struct Part {
    std::vector<Slice> pushes;
    std::vector<Slice> pulls;
    bool meets = false;
    size_t request_bytes = 0;
    size_t reply_bytes = 0;
  };

  bool Hears(uint32_t shard) const;
  void AddPush(size_t index);
  std::vector<Slice> Route(size_t index, const TableSpec& table, std::span<const Key> keys,
                           bool has_rows);
  // As if each element were a row.
  std::vector<Slice> RouteIndices(size_t index, const Push& push) const;
  static RowBytes BytesOfARow(const TableSpec& table, bool with_states);
  static void Cut(Slice slice, RowBytes row, bool is_push, std::vector<Part>& parts);
  Offset<wire::Rows> EncodeRows(Builder& builder, const Pull& rows, bool with_states,
                                const Slice& slice) const;
  Offset<wire::Push> EncodePush(Builder& builder, const Slice& slice) const;
  uint32_t PayloadShard() const;
  Offset<wire::Rendezvous> EncodeRendezvous(Builder& builder, uint32_t shard) const;

  Exchange exchange_;
  Duration patience_;
  std::vector<std::vector<Part>> parts_;
  std::vector<std::vector<uint32_t>> positions_;
};

}  // namespace rowhouse

#endif  // PS_CLIENT_EXCHANGE_CALL_H_
