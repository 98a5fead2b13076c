#ifndef PS_CLIENT_BACKEND_H_
#define PS_CLIENT_BACKEND_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ps/client/call.h"
#include "ps/client/client.h"
#include "ps/client/deadline.h"
#include "ps/client/exchange.h"
#include "ps/snapshot/checkpoint_command.h"
#include "ps/table/search.h"
#include "ps/table/table_change.h"
#include "ps/wire/server_report.h"

namespace rowhouse {

// Where a Client's tables are: on servers, or in this process, which counts as one shard. Every
// call but Submit waits for its answer, until the deadline.
class Backend {
 public:
  // Which shards hear a checkpoint command.
  enum class Shards : uint8_t { kFirst, kOthers, kAll };

  static Client NewClient(std::unique_ptr<Backend> backend,
                          Precision precision = Precision::kFloat32);

  // For our own front ends, such as Python, which need more than the public calls.
  static Backend& Of(Client& client);

  explicit Backend(WaitOptions waits) : deadline_(std::move(waits)) {}
  virtual ~Backend() = default;

  Deadline& deadline() { return deadline_; }
  virtual uint32_t shards() const = 0;
  virtual bool read_only() const = 0;

  virtual void Declare(const TableSpec& table) = 0;
  virtual void Alter(const TableSpec& table, const TableChange& change) = 0;
  // From each shard that has the table.
  virtual std::vector<ServerReport::Table> Describe(std::string_view name) = 0;
  // Of the tables that any shard has, in order.
  virtual std::vector<std::string> Names() = 0;

  // Returns null if it has been carried out already.
  virtual std::shared_ptr<const Call> Submit(Exchange exchange) = 0;
  // Returns when the call is done, or at `until`. If it throws, the call is done too.
  virtual void Wait(const Call& /*call*/, Time /*until*/) {}

  // Visits the next rows, if there are any, and returns where to go on.
  virtual std::optional<ScanCursor> ScanPiece(const TableSpec& table, bool with_states,
                                              ScanCursor from,
                                              const Client::StateVisitor& visit) = 0;
  virtual void Scan(const TableSpec& table, bool with_states, const Client::StateVisitor& visit) {
    for (std::optional<ScanCursor> from = ScanCursor(); from;)
      from = ScanPiece(table, with_states, *from, visit);
  }
  // One slice on each shard that has a cursor, from there.
  virtual std::vector<SearchHits> Search(const TableSpec& table, const SearchSlice& slice,
                                         std::span<const std::optional<ScanCursor>> cursors) = 0;
  // The reply of each shard that hears it, in order.
  virtual std::vector<CheckpointReply> Run(const CheckpointCommand& command, Shards shards) = 0;

  // Calling it twice does no harm.
  virtual void Close() = 0;

 private:
  Deadline deadline_;
};

}  // namespace rowhouse

#endif  // PS_CLIENT_BACKEND_H_
