// Public. A client of tables: on servers that `rowhouse serve` runs, or embedded in this process.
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
// and nothing is sent. After a TimeoutError, a CancelledError or a lost server, every call to
// servers throws: make a new client. The calls that were then unfinished may have taken effect on
// some servers. A client belongs to the process that made it: after a fork, the child's calls
// throw.
#ifndef PS_CLIENT_CLIENT_H_
#define PS_CLIENT_CLIENT_H_

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ps/base/error.h"
#include "ps/client/lookups.h"
#include "ps/table/spec.h"

namespace rowhouse {

// How a wait may end early. They hold for each call that blocks, and for each Future::Wait.
struct WaitOptions {
  // Unless it is 0, a longer wait throws TimeoutError.
  std::chrono::milliseconds limit{};
  // It is asked on the waiting thread, about every 50 ms. If it says true, the wait throws
  // CancelledError.
  std::function<bool()> cancelled{};
};

struct ClientOptions {
  // The silence after which a server counts as dead.
  std::chrono::milliseconds timeout = std::chrono::seconds(60);
  // How long a server may take to answer at all, and a member of a barrier to come the first time.
  std::chrono::milliseconds startup_timeout = std::chrono::seconds(600);
  // 16 bits halve the traffic of pushes and pulls, and round their values.
  Precision wire_precision = Precision::kFloat32;
  // A client's folder from `rowhouse keygen`, for servers that have keys. Empty for those without.
  std::string key_dir{};
  // Every call that would change anything is refused.
  bool read_only = false;
  // Large messages go through shared memory, to servers of this user on this host.
  bool shared_memory = true;
  WaitOptions waits{};
};

struct EmbeddedOptions {
  // For snapshots and checkpoints, laid out as that of a single `rowhouse serve`. Without it, the
  // tables end with the client.
  std::string snapshot_dir{};
  // A snapshot is taken this often if anything has changed, and by Close.
  std::chrono::milliseconds snapshot_interval = std::chrono::seconds(60);
  uint32_t snapshot_keep = 3;
  // They share the rows of each large call, which changes no result.
  uint32_t threads = 1;
  bool read_only = false;
  WaitOptions waits{};
  // With a folder, sparse tables may be larger than memory: they keep so many gigabytes of their
  // rows in a cache, and the rest there. It changes no result, and is emptied when the client ends.
  std::string disk_dir{};
  double cache_gb = 1;
  // With a `snapshot_dir`: a call returns only once its changes are in a log there, and so outlast
  // a killed process. With `fsync` too, they outlast a power cut.
  bool durable = false;
  bool fsync = false;
};

// Names a table for the client that made or opened it. Copies are cheap, and dropping them leaves
// the table.
class TableHandle {
 public:
  // As the table was made. Client::Stats has the learning rate of the moment.
  const TableSpec& spec() const { return *spec_; }
  // The floats of a row's optimiser state. docs/client.md gives their order.
  uint32_t state_width() const;

 private:
  friend class Client;
  explicit TableHandle(std::shared_ptr<const TableSpec> spec) : spec_(std::move(spec)) {}

  std::shared_ptr<const TableSpec> spec_;
};

// Of all servers together.
struct TableStats {
  uint64_t rows = 0;
  uint64_t bytes = 0;
  uint64_t step = 0;
  // Before the schedule's factor. NaN if the servers differ, as after one went back to a snapshot.
  float learning_rate = 0;
};

// The gradients of one batch, and then the look-ups of the next, on any number of tables. A dense
// table takes no bags, and is pushed or pulled whole.
struct Step {
  // A row of gradients for each bag. All that a key gets, from all pushes of its table, is summed
  // and applied once.
  struct Push {
    TableHandle table;
    Bags bags{};
    std::span<const float> gradients{};
  };

  // A row of values for each bag: the pooled rows of its keys, or zeros if it has none.
  struct Pull {
    TableHandle table;
    Bags bags{};
    std::span<float> values{};
  };

  // `size` clients, whose members count from 0.
  struct Group {
    std::string name{};
    uint32_t size = 1;
    uint32_t member = 0;
  };

  std::vector<Push> pushes{};
  std::vector<Pull> pulls{};
  // If set, the step waits for one from every member, and the mean of their gradients is applied
  // once, before the pulls.
  std::optional<Group> group{};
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
  // The same, but returns false if the call is still under way after that time. It then goes on.
  bool WaitFor(std::chrono::milliseconds patience);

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
  // The tables are in this process, and every call is carried out before it returns. With Bazel,
  // depend on //ps/embedded.
  static Client Embedded(const EmbeddedOptions& options = {});
  // A client that was moved from may only be assigned to or destroyed.
  Client(Client&&) = default;
  Client& operator=(Client&&) = default;

  // Makes the table, or opens it if it exists with an equal spec. One that differs is an error that
  // names the field.
  TableHandle CreateTable(const TableSpec& spec);
  // These two throw NotFoundError if there is no such table.
  TableHandle OpenTable(std::string_view name);
  void DropTable(std::string_view name);
  // The names, in order.
  std::vector<std::string> ListTables();
  TableStats Stats(const TableHandle& table);

  // For all clients, from the next push. A rate of 0 freezes the weights.
  void SetLearningRate(const TableHandle& table, float rate);
  // The step on which schedules and Adam depend: for a table that is filled from an export.
  void SetStep(const TableHandle& table, uint64_t step);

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

  // One round trip to each server, in which no key travels twice.
  Future PushPull(const Step& step);

  // As Pull, but always in 32 bits, and a key without a row reads as zeros. Unless they are empty,
  // `found` gets 1 for each key that has a row and else 0, and `states` gets each row's optimiser
  // state.
  Future Get(const TableHandle& table, std::span<const Key> keys, std::span<float> values,
             std::span<uint8_t> found, std::span<float> states = {});
  // Assigns rows, in 32 bits, and their optimiser state unless `states` is empty. For a dense
  // table, these two take no keys.
  Future Put(const TableHandle& table, std::span<const Key> keys, std::span<const float> values,
             std::span<const float> states = {});
  // The keys are then as if they had never been pushed, and no later snapshot or checkpoint has
  // their rows.
  Future Erase(const TableHandle& table, std::span<const Key> keys);

  // For each query, the k rows of a sparse table that score highest, best first; of equal scores,
  // the lower key. The search is exact. Other clients are served meanwhile, so a row that they
  // change may count as it was or as it became.
  std::vector<std::vector<ScoredKey>> TopK(const TableHandle& table, const TopKQuery& query);

  // Ends when all `size` members of the named group, numbered from 0, have called it as often as
  // this one. All that they pushed before is then applied, and this client's later calls wait for
  // it.
  Future Barrier(std::string_view group, uint32_t size, uint32_t member);

  // Visits every row of a sparse table once, some rows at a time, in an order that depends only on
  // the keys. Rows that are made or evicted meanwhile may be left out.
  using RowVisitor = std::function<void(std::span<const Key> keys, std::span<const float> values)>;
  void Scan(const TableHandle& table, const RowVisitor& visit);
  using StateVisitor = std::function<void(std::span<const Key> keys, std::span<const float> values,
                                          std::span<const float> states)>;
  void ScanWithStates(const TableHandle& table, const StateVisitor& visit);

  // Saves all tables on all servers as of one point, at which no client's call is half done. The
  // attachment, of 256 MiB at most, is kept with them. A name that is taken is an InputError.
  void Checkpoint(std::string_view name, std::string_view attachment = {});
  // Replaces all tables by the checkpoint's, for all clients, and returns its attachment. These two
  // throw NotFoundError if there is no such checkpoint.
  std::string Restore(std::string_view name);
  void DeleteCheckpoint(std::string_view name);
  // The names, oldest first.
  std::vector<std::string> ListCheckpoints();

  // Fails the calls that are unfinished, and all later ones. An embedded client first takes its
  // last snapshot, and throws if that fails, which its destructor can only log.
  void Close();

 private:
  friend class Backend;
  friend class Future;
  struct Shared;
  explicit Client(std::shared_ptr<Shared> shared) : shared_(std::move(shared)) {}

  std::shared_ptr<Shared> shared_;
};

}  // namespace rowhouse

#endif  // PS_CLIENT_CLIENT_H_
