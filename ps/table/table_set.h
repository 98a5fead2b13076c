#ifndef PS_TABLE_TABLE_SET_H_
#define PS_TABLE_TABLE_SET_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "ps/base/hash.h"
#include "ps/base/pages.h"
#include "ps/table/journal.h"
#include "ps/table/table.h"
#include "ps/table/tier.h"

namespace rowhouse {

// Messages name a table by the hash of its name, so clients need not agree on an order.
using TableId = uint64_t;
inline TableId IdOf(const TableSpec& spec) { return HashBytes(spec.name); }

// Tells apart tables of one name whose rows do not fit each other. Never 0.
uint32_t RowShapeOf(const TableSpec& spec, bool with_states = false);

// What tables may take of this machine's memory, leaving some for everything else.
uint64_t TableMemoryLimit(MemorySharers sharers = {});

// A chunk, with its table and journal.
struct TableChunk {
  TableId table = 0;
  // A place in Table::journals.
  uint8_t journal = 0;
  Chunk chunk{};
};

// The tables of one process, kept within a memory limit so that growth ends in an error and not in
// the kernel's kill.
class TableSet {
 public:
  static constexpr size_t kMostTables = 4096;

  // With a tier the sparse tables are in its cache, and the limit is for that and the dense ones.
  // Throws InputError if the cache is larger.
  explicit TableSet(uint64_t memory_limit, size_t threads = 1,
                    std::unique_ptr<Tier> tier = nullptr);
  TableSet(const TableSet&) = delete;
  TableSet& operator=(const TableSet&) = delete;

  // An empty set that may take the memory which this one leaves. Another thread may restore into
  // it.
  std::unique_ptr<TableSet> NewReplacement() const;
  // Exchanges all tables with those of such a set. Not during a save.
  void Swap(TableSet& replacement);

  // Makes the table, of which this process holds `block` if it is dense. An equal declaration
  // changes nothing; a differing one is an InputError that names the field.
  Table& Declare(const TableSpec& spec, RowRange block);

  // Throws NotFoundError if there is none, or if a `shape` is given and it has another.
  Table& Find(TableId id, uint32_t shape = 0) const;
  // Null instead.
  Table* TryFind(TableId id, uint32_t shape = 0) const;

  // Takes the table out of the set, if it is there. Not during a save.
  std::unique_ptr<Table> Drop(TableId id);

  // Throws if a push of these rows could pass the memory limit.
  void CheckRoom(const Table& table, const Selection& rows) const;
  void CheckRoom(const TableSpec& spec, uint64_t new_rows) const;

  // For a restore: puts the records in their table. Throws Error if they do not fit it, or the
  // memory limit.
  void Load(const TableChunk& chunk, const Intake& intake);
  // Call it after the last chunk of a restore, until it returns true.
  bool FinishRestore();

  // Null if all rows are in memory.
  Tier* tier() const { return tier_.get(); }

  // Not during a save.
  void Clear();

  // From now on the sink, unless it is null, hears of every change but those of a restore.
  void set_sink(ChangeSink* sink);
  // `replaced` is called after Swap and Clear, of which the sink does not hear.
  void on_replaced(std::function<void()> replaced) { replaced_ = std::move(replaced); }

  uint64_t bytes() const { return bytes_; }
  const std::map<TableId, std::unique_ptr<Table>>& all() const { return tables_; }

 private:
  // In rows.
  uint64_t Room(const TableSpec& spec) const;
  void RememberName(const TableSpec& spec);

  uint64_t memory_limit_;
  uint64_t bytes_ = 0;
  std::shared_ptr<Workers> workers_;
  std::unique_ptr<Tier> tier_;
  ChangeSink* sink_ = nullptr;
  std::function<void()> replaced_;
  std::map<TableId, std::unique_ptr<Table>> tables_;
  // Of tables that are gone, for the errors of clients that still use them.
  std::map<TableId, std::string> former_names_;
  const char* memory_remedy_ =
      "use more servers or smaller tables, or keep sparse ones on the disk";
};

}  // namespace rowhouse

#endif  // PS_TABLE_TABLE_SET_H_
