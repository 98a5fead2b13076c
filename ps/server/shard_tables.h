#ifndef PS_SERVER_SHARD_TABLES_H_
#define PS_SERVER_SHARD_TABLES_H_

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ps/log/change_log.h"
#include "ps/plan/plan.h"
#include "ps/server/combiner.h"
#include "ps/server/options.h"
#include "ps/table/table_change.h"
#include "ps/table/table_set.h"
#include "ps/wire/codec.h"
#include "ps/wire/server_report.h"

namespace rowhouse {

// A shard's tables as requests see them. Nothing in a request is trusted: what is wrong with it is
// thrown before anything changes.
class ShardTables {
 public:
  // No other run may have the seed.
  ShardTables(const ShardOptions& options, uint64_t seed);

  void Declare(const wire::Declare& request);

  // Returns the table if it was dropped, which must not happen during a save.
  std::unique_ptr<Table> Alter(TableId id, uint32_t shape, const TableChange& change);

  // Starts to load the rows that it names, from the tier. It need not have been checked.
  void Prefetch(const wire::Exchange& request) const;

  // Returns the room that the pulled rows need in a reply.
  size_t CheckPulls(const wire::Exchange& request) const;
  std::vector<Piece> CheckPushes(const wire::Exchange& request) const;
  void CountPushed(std::span<const Piece> pieces);

  // Applies checked pushes one by one. Throws if any was refused for lack of room.
  void Apply(std::span<const Piece> pieces);
  // Throws if any is for a tier that cannot be written.
  void CheckTier(std::span<const Piece> pieces) const;
  void CheckRoom(const Piece& piece) const { tables_.CheckRoom(*piece.table, piece.rows); }

  // Reads the pulls of a checked exchange straight into a reply.
  std::vector<Offset<wire::Values>> Pull(const wire::Exchange& request, Builder& builder);

  Offset<wire::Answer> Scan(const wire::Scan& request, Builder& builder) const;
  Offset<wire::Answer> Search(const wire::Search& request, Builder& builder) const;
  Offset<wire::Answer> Describe(const wire::Describe& request, Builder& builder) const;

  std::vector<ServerReport::Table> Report() const;
  std::optional<ServerReport::Table> Report(std::string_view name) const;
  std::vector<std::string> Names() const;

  TableSet& set() { return tables_; }
  ChangeLog& log() { return log_; }
  const ChangeLog& log() const { return log_; }
  bool empty() const { return tables_.all().empty(); }
  uint64_t bytes() const { return tables_.bytes(); }

 private:
  struct RowCounts {
    uint64_t pulled = 0;
    uint64_t pushed = 0;
  };

  void CheckRows(const TableSpec& spec, const Selection& rows) const;
  Piece Check(const wire::Push& push, bool masked) const;

  ShardId shard_;
  TableSet tables_;
  ChangeLog log_;
  // Apart from the tables, which a rollback replaces.
  std::map<TableId, RowCounts> counts_;
};

// How many rows a scan gives at a time.
size_t RowsInAScan(const TableSpec& spec, bool with_states);

}  // namespace rowhouse

#endif  // PS_SERVER_SHARD_TABLES_H_
