#include <glog/logging.h>

#include <functional>

#include "ps/base/fail.h"
#include "ps/base/random.h"
#include "ps/client/backend.h"
#include "ps/embedded/embedded_snapshots.h"
#include "ps/server/group.h"
#include "ps/server/shard_tables.h"
#include "ps/snapshot/folder.h"
#include "ps/table/checks.h"

namespace rowhouse {
namespace {

template <typename T>
T* DataOrNull(std::span<T> elements) {
  return elements.empty() ? nullptr : elements.data();
}

// A server's tables and snapshots, used straight from the caller's arrays.
class EmbeddedBackend final : public Backend {
 public:
  explicit EmbeddedBackend(const EmbeddedOptions& options)
      : Backend(options.waits),
        read_only_(options.read_only),
        tables_(std::make_unique<ShardTables>(
            ShardOptions{.memory_limit = TableMemoryLimit(),
                         .tier = options.disk_dir.empty()
                                     ? TierOptions()
                                     : TierOptions::In(options.disk_dir, 0, options.cache_gb),
                         .threads = options.threads},
            UniqueNumber())) {
    if (options.snapshot_dir.empty()) return;
    const SnapshotPlan plan{{ServerFolder(options.snapshot_dir, 0)},
                            {.interval = std::min<std::chrono::milliseconds>(
                                 options.snapshot_interval, std::chrono::years(1)),
                             .keep = options.snapshot_keep},
                            {},
                            DurabilityOf(options.durable && !options.read_only, options.fsync)};
    snapshots_ = std::make_unique<EmbeddedSnapshots>(plan, tables_->set(), tables_->log(),
                                                     options.read_only);
  }

  ~EmbeddedBackend() override {
    try {
      Close();
    } catch (const std::exception& error) {
      LOG(ERROR) << error.what();
    }
  }

  uint32_t shards() const override { return 1; }
  bool read_only() const override { return read_only_; }

  void Declare(const TableSpec& table) override {
    const auto lock = Enter();
    const auto declare = [&] { tables_->set().Declare(table, SelectionOf(table, {}).range); };
    tables_->set().TryFind(IdOf(table)) == nullptr ? Change(0, declare) : declare();
  }

  void Alter(const TableSpec& table, const TableChange& change) override {
    const auto lock = Enter();
    if (snapshots_ != nullptr && change.kind == TableChange::Kind::kDrop)
      snapshots_->AwaitIdle(deadline());
    Change(0, [&] { tables_->Alter(IdOf(table), RowShapeOf(table), change); });
  }

  std::vector<ServerReport::Table> Describe(std::string_view name) override {
    const auto lock = Enter();
    const std::optional<ServerReport::Table> report = tables_->Report(name);
    return report ? std::vector{*report} : std::vector<ServerReport::Table>();
  }

  std::vector<std::string> Names() override {
    const auto lock = Enter();
    return tables_->Names();
  }

  std::shared_ptr<const Call> Submit(Exchange exchange) override {
    CheckExchange(exchange);
    if (exchange.rendezvous) CheckIsAlone(*exchange.rendezvous);
    const auto lock = Enter();
    for (const Pull& pull : exchange.pulls) Find(*pull.table, !pull.states.empty());
    Apply(exchange.pushes);
    for (const Pull& pull : exchange.pulls) {
      const Table& table = Find(*pull.table, !pull.states.empty());
      const Selection rows = SelectionOf(*pull.table, pull.keys);
      if (pull.gets) {
        table.Get(rows, {pull.values.data(), DataOrNull(pull.found), DataOrNull(pull.states)});
      } else {
        table.Read(rows, pull.values.data());
      }
    }
    return nullptr;
  }

  std::optional<ScanCursor> ScanPiece(const TableSpec& spec, bool with_states, ScanCursor from,
                                      const Client::StateVisitor& visit) override {
    CheckSparse(spec, "scanned");
    auto lock = Enter();
    const auto& table = dynamic_cast<const SparseTable&>(Find(spec, with_states));
    ScannedRows rows;
    const std::optional<ScanCursor> rest =
        table.Scan(from, RowsInAScan(spec, with_states), with_states, rows);
    lock = {};  // The visitor may call the client.
    if (!rows.keys.empty()) visit(rows.keys, rows.values, rows.states);
    return rest;
  }

  std::vector<SearchHits> Search(const TableSpec& table, const SearchSlice& slice,
                                 std::span<const std::optional<ScanCursor>> cursors) override {
    const auto lock = Enter();
    SearchSlice own = slice;
    own.from = cursors[0].value();
    std::vector<SearchHits> hits;
    hits.push_back(rowhouse::Search(Find(table), own));
    return hits;
  }

  std::vector<CheckpointReply> Run(const CheckpointCommand& command, Shards shards) override {
    if (shards == Shards::kOthers) return {};
    const auto lock = Enter();
    if (snapshots_ == nullptr) FailWithoutSnapshots();
    return {snapshots_->Run(command, deadline())};
  }

  // If the snapshot fails the tables stay, so that the caller can make room and try again.
  void Close() override {
    if (snapshots_ != nullptr) {
      const auto lock = Enter();
      snapshots_->SaveLast();
    }
    snapshots_ = nullptr;
    tables_ = nullptr;
  }

 private:
  static void CheckIsAlone(const Rendezvous& rendezvous) {
    Group::CheckSlot(rendezvous.group, rendezvous.size, rendezvous.member);
    if (rendezvous.size == 1) return;
    Fail<InputError>(
        "group {}: no other client can reach embedded tables; share them through `rowhouse serve`",
        Quote(rendezvous.group));
  }

  EmbeddedSnapshots::Lock Enter() {
    if (tables_ == nullptr) Fail("the client was closed");
    return snapshots_ != nullptr ? snapshots_->LockTables() : EmbeddedSnapshots::Lock();
  }

  Table& Find(const TableSpec& table, bool with_states = false) {
    return tables_->set().Find(IdOf(table), RowShapeOf(table, with_states));
  }

  void Change(uint64_t bytes, const std::function<void()>& change) {
    snapshots_ != nullptr ? snapshots_->Change(bytes, change) : change();
  }

  void Apply(std::span<const Push> pushes) {
    std::vector<Piece> pieces;
    uint64_t bytes = 0;
    for (const Push& push : pushes) {
      if (push.action > Action::kAssign)
        Fail<InputError>("unknown action {}", static_cast<int>(push.action));
      bytes += push.keys.size_bytes() + push.values.size_bytes();
      pieces.push_back({.table = &Find(*push.table, !push.states.empty()),
                        .rows = SelectionOf(*push.table, push.keys),
                        .values = push.values,
                        .action = push.action,
                        .ends_step = true,
                        .states = push.states,
                        .erases = push.erases});
    }
    if (!pieces.empty()) Change(bytes, [&] { tables_->Apply(pieces); });
  }

  const bool read_only_;
  // Null once the client is closed.
  std::unique_ptr<ShardTables> tables_;
  // Null without a folder, too.
  std::unique_ptr<EmbeddedSnapshots> snapshots_;
};

}  // namespace

Client Client::Embedded(const EmbeddedOptions& options) {
  if (options.threads < 1 || options.threads > 256)
    Fail<InputError>("an embedded client's threads must be from 1 to 256");
  if (options.snapshot_keep < 2 || options.snapshot_keep > 100 ||
      options.snapshot_interval.count() < 1) {
    Fail<InputError>(
        "an embedded client's snapshot_keep must be from 2 to 100, and its snapshot_interval 1 ms "
        "or more");
  }
  if (!(options.cache_gb >= TierOptions::kLeastCacheGb &&
        options.cache_gb <= TierOptions::kMostCacheGb)) {
    Fail<InputError>("an embedded client's cache_gb must be from {} to {}",
                     TierOptions::kLeastCacheGb, TierOptions::kMostCacheGb);
  }
  if (options.durable && options.snapshot_dir.empty())
    Fail<InputError>("an embedded client's `durable` needs a snapshot_dir, where its log lies");
  if (options.fsync && !options.durable)
    Fail<InputError>("an embedded client's `fsync` needs `durable`");
  if (std::error_code absent;
      options.read_only && !std::filesystem::is_directory(options.snapshot_dir, absent))
    Fail<InputError>("a read-only client needs a snapshot_dir that exists, and {} does not",
                     Quote(options.snapshot_dir));
  return Backend::NewClient(std::make_unique<EmbeddedBackend>(options));
}

}  // namespace rowhouse
