// Public. A client of servers that `rowhouse serve` runs.
//
//   rowhouse::Client client("127.0.0.1:6000,127.0.0.1:6001");
//   const auto table = client.CreateTable({.name = "embeddings", .width = 16});
//   client.Pull(table, keys, rows).Wait();
//   client.Push(table, keys, gradients).Wait();
//
// A client and its futures are for one thread at a time; give each thread its own. Its calls take
// effect in the order in which they are made, each exactly once, whether or not it waits in
// between.
//
// Errors are those of error.h. A wrong argument, or a NaN or infinity in a push, is thrown at once,
// and nothing is sent. After a TimeoutError or a lost server, every call throws: make a new client.
// The calls that were then unfinished may have taken effect on some servers.
#ifndef PS_CLIENT_CLIENT_H_
#define PS_CLIENT_CLIENT_H_

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "ps/base/error.h"
#include "ps/table/spec.h"

namespace rowhouse {

struct ClientOptions {
  // The silence after which a server counts as dead.
  std::chrono::milliseconds timeout = std::chrono::seconds(60);
  // How long a server may take to answer at all, and a member of a barrier to come the first time.
  std::chrono::milliseconds startup_timeout = std::chrono::seconds(600);
  // 16 bits halve the traffic of pushes and pulls, and round their values.
  Precision wire_precision = Precision::kFloat32;
  // A client's folder from `rowhouse keygen`, for servers that have keys. Empty for those without.
  std::string key_dir{};
};

// Names a table for the client that made it. Copies are cheap, and dropping them leaves the table.
class TableHandle {
 public:
  const TableSpec& spec() const { return *spec_; }

 private:
  friend class Client;
  explicit TableHandle(std::shared_ptr<const TableSpec> spec) : spec_(std::move(spec)) {}

  std::shared_ptr<const TableSpec> spec_;
};

// A call under way. It borrows the call's spans until it has been waited for or destroyed, so a
// future that is kept must not be of a temporary vector.
class [[nodiscard]] Future {
 public:
  // Of no call: waiting for it does nothing.
  Future() noexcept;
  Future(Future&& other) noexcept;
  // These two wait. The error of a call that nobody waited for is thrown by the client's next call,
  // if there is one.
  Future& operator=(Future&& other) noexcept;
  ~Future();

  // Returns when the servers have carried out the call, or throws why they have not.
  void Wait();

 private:
  friend class Client;
  struct Impl;
  explicit Future(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

class Client {
 public:
  // `endpoints` is every server's host:port, with commas, in the order that the servers were given.
  // Returns once all have answered. The connection lasts as long as the client or a future of it.
  explicit Client(std::string_view endpoints, const ClientOptions& options = {});
  // A client that was moved from may only be assigned to or destroyed.
  Client(Client&&) = default;
  Client& operator=(Client&&) = default;

  // Makes the table, or opens it if it exists with an equal spec. One that differs is an error that
  // names the field.
  TableHandle CreateTable(const TableSpec& spec);

  // Fills `values` with the row of each key, or with the whole of a dense table. It changes
  // nothing: a key without a row reads as its first value.
  Future Pull(const TableHandle& table, std::span<const Key> keys, std::span<float> values);
  Future Pull(const TableHandle& table, std::span<float> values);

  // Takes a row of values for each key, or the whole of a dense table. A key that comes twice is
  // updated twice. Other clients may see a large push, or one to several servers, partly applied.
  Future Push(const TableHandle& table, std::span<const Key> keys, std::span<const float> values,
              Action action = Action::kOptimize);
  Future Push(const TableHandle& table, std::span<const float> values,
              Action action = Action::kOptimize);

  // Ends when all `size` members of the named group, numbered from 0, have called it as often as
  // this one. All that they pushed before is then applied, and this client's later calls wait for
  // it.
  Future Barrier(std::string_view group, uint32_t size, uint32_t member);

  // Visits every row of a sparse table once, some rows at a time, in an order that depends only on
  // the keys. Rows that are made or evicted meanwhile may be left out.
  using RowVisitor = std::function<void(std::span<const Key> keys, std::span<const float> values)>;
  void Scan(const TableHandle& table, const RowVisitor& visit);

 private:
  friend class Future;
  struct Shared;

  std::shared_ptr<Shared> shared_;
};

}  // namespace rowhouse

#endif  // PS_CLIENT_CLIENT_H_
