#ifndef PS_TABLE_TABLE_SET_H_
#define PS_TABLE_TABLE_SET_H_

#include <cstdint>
#include <map>
#include <memory>

#include "ps/base/hash.h"
#include "ps/base/pages.h"
#include "ps/table/table.h"

namespace rowhouse {

// Messages name a table by the hash of its name, so clients need not agree on an order.
using TableId = uint64_t;
inline TableId IdOf(const TableSpec& spec) { return HashBytes(spec.name); }

// What tables may take of this machine's memory, leaving some for everything else.
uint64_t TableMemoryLimit(MemorySharers sharers = {});

// The tables of one process, kept within a memory limit so that growth ends in an error and not in
// the kernel's kill.
class TableSet {
 public:
  static constexpr size_t kMostTables = 4096;

  explicit TableSet(uint64_t memory_limit, size_t threads = 1)
      : memory_limit_(memory_limit), workers_(threads) {}

  // Makes the table, of which this process holds `block` if it is dense. An equal declaration
  // changes nothing; a differing one is an InputError that names the field.
  Table& Declare(const TableSpec& spec, RowRange block);

  // Throws InputError for a table that was never declared.
  Table& Find(TableId id) const;

  // Throws if a push of these rows could pass the memory limit.
  void CheckRoom(const Table& table, const Selection& rows) const;
  void CheckRoom(const TableSpec& spec, uint64_t new_rows) const;

  // Not during a save.
  void Clear() {
    tables_.clear();
    bytes_ = 0;
  }

  uint64_t bytes() const { return bytes_; }
  const std::map<TableId, std::unique_ptr<Table>>& all() const { return tables_; }

 private:
  // In rows.
  uint64_t Room(const TableSpec& spec) const;

  uint64_t memory_limit_;
  uint64_t bytes_ = 0;
  Workers workers_;
  std::map<TableId, std::unique_ptr<Table>> tables_;
};

}  // namespace rowhouse

#endif  // PS_TABLE_TABLE_SET_H_
