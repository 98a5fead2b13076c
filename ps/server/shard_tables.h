#ifndef PS_SERVER_SHARD_TABLES_H_
#define PS_SERVER_SHARD_TABLES_H_

#include <vector>

#include "ps/plan/plan.h"
#include "ps/server/combiner.h"
#include "ps/table/table_set.h"
#include "ps/wire/codec.h"

namespace rowhouse {

// A shard's tables as requests see them. Nothing in a request is trusted: what is wrong with it is
// thrown before anything changes.
class ShardTables {
 public:
  ShardTables(ShardId shard, uint64_t memory_limit) : shard_(shard), tables_(memory_limit) {}

  void Declare(const wire::Declare& request);

  void CheckPulls(const wire::Exchange& request) const;
  std::vector<Piece> CheckPushes(const wire::Exchange& request) const;

  // Applies checked pushes one by one.
  static void Apply(std::span<const Piece> pieces);

  // Reads the pulls of a checked exchange straight into a reply.
  size_t PulledBytes(const wire::Exchange& request) const;
  std::vector<Offset<wire::Values>> Pull(const wire::Exchange& request, Builder& builder) const;

  uint64_t bytes() const { return tables_.bytes(); }

 private:
  void CheckRows(const TableSpec& spec, const Selection& rows) const;
  Piece Check(const wire::Push& push) const;

  ShardId shard_;
  TableSet tables_;
};

}  // namespace rowhouse

#endif  // PS_SERVER_SHARD_TABLES_H_
