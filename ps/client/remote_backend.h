#ifndef PS_CLIENT_REMOTE_BACKEND_H_
#define PS_CLIENT_REMOTE_BACKEND_H_

#include <memory>

#include "ps/client/backend.h"
#include "ps/client/session.h"

namespace rowhouse {

// Tables on servers. A subclass moves the session's messages: over sockets, or in a simulation.
class RemoteBackend : public Backend {
 public:
  using Backend::Backend;

  // Returns once all servers have admitted the session.
  void Join();

  uint32_t shards() const override { return session().shards(); }
  bool read_only() const override { return session().state().read_only; }
  void Declare(const TableSpec& table) override;
  void Alter(const TableSpec& table, const TableChange& change) override;
  std::vector<ServerReport::Table> Describe(std::string_view name) override;
  std::vector<std::string> Names() override;
  std::shared_ptr<const Call> Submit(Exchange exchange) override;
  void Wait(const Call& call, Time until) override;
  std::optional<ScanCursor> ScanPiece(const TableSpec& table, bool with_states, ScanCursor from,
                                      const Client::StateVisitor& visit) override;
  // Fetches a piece ahead.
  void Scan(const TableSpec& table, bool with_states, const Client::StateVisitor& visit) override;
  std::vector<SearchHits> Search(const TableSpec& table, const SearchSlice& slice,
                                 std::span<const std::optional<ScanCursor>> cursors) override;
  std::vector<CheckpointReply> Run(const CheckpointCommand& command, Shards shards) override;

 protected:
  virtual Session& session() const = 0;
  // Feeds the session until the call is done, or until that time.
  virtual void Drive(const Call& call, Time until) = 0;

 private:
  void Await(const Call& call);
};

// One on sockets, which has joined its servers.
std::unique_ptr<Backend> ConnectBackend(const SessionOptions& options, const WaitOptions& waits);

}  // namespace rowhouse

#endif  // PS_CLIENT_REMOTE_BACKEND_H_
