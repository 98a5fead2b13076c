#include "ps/client/client.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "ps/base/fail.h"
#include "ps/base/random.h"
#include "ps/client/checkpoints.h"
#include "ps/client/client_state.h"
#include "ps/client/remote_backend.h"
#include "ps/client/top_k.h"
#include "ps/table/checks.h"
#include "ps/table/spec_text.h"
#include "ps/table/update.h"

namespace rowhouse {
namespace {

SessionOptions SessionOptionsFor(std::string_view endpoints, const ClientOptions& options) {
  constexpr std::chrono::milliseconds kShortest(100);
  constexpr std::chrono::milliseconds kLongest = std::chrono::hours(24 * 24);
  if (options.timeout < kShortest || options.startup_timeout < kShortest) {
    Fail<InputError>("a client's timeouts must be {} ms or more", kShortest.count());
  }
  std::optional<ClientKeys> keys;
  if (!options.key_dir.empty()) keys = ReadClientKeys(options.key_dir);
  return {.servers = ParseEndpoints(endpoints),
          .client = UniqueNumber(),
          .timeout = std::min(options.timeout, kLongest),
          .startup_timeout = std::min(options.startup_timeout, kLongest),
          .keys = keys,
          .read_only = options.read_only,
          .shared_memory = options.shared_memory};
}

// From each shard that has the table, of which there is at least one.
std::vector<ServerReport::Table> FindReports(Backend& backend, std::string_view name) {
  std::vector<ServerReport::Table> reports;
  if (name.size() <= kLongestName) reports = backend.Describe(name);
  if (reports.empty())
    Fail<NotFoundError>("there is no table {}; check the name, or create it", Quote(name));
  return reports;
}

std::vector<ServerReport::Table> FindWholeTable(Backend& backend, std::string_view name) {
  std::vector<ServerReport::Table> reports = FindReports(backend, name);
  if (reports.size() == backend.shards()) return reports;
  Fail<NotFoundError>("table {} is on only {} of the {} servers; create it again, or drop it",
                      Quote(name), reports.size(), backend.shards());
}

// To an exchange, a dense push without values is a step without a gradient. From a user it is a
// mistake.
Exchange ExchangeOf(const Push& push, Precision precision) {
  if (push.keys.empty()) CheckValueCount(*push.table, RowsOf(*push.table, {}), push.values.size());
  return {.pushes = {push}, .precision = precision};
}

}  // namespace

uint32_t TableHandle::state_width() const { return StateFloats(*spec_); }

Client Backend::NewClient(std::unique_ptr<Backend> backend, Precision precision) {
  return Client(std::make_shared<Client::Shared>(std::move(backend), precision));
}

Backend& Backend::Of(Client& client) { return client.shared_->Ready(); }

Client::Client(std::string_view endpoints, const ClientOptions& options)
    : Client(
          Backend::NewClient(ConnectBackend(SessionOptionsFor(endpoints, options), options.waits),
                             options.wire_precision)) {}

TableHandle Client::CreateTable(const TableSpec& spec) {
  shared_->ReadyTo("create a table; use OpenTable").Declare(spec);
  return TableHandle(shared_->Keep(spec));
}

TableHandle Client::OpenTable(std::string_view name) {
  return TableHandle(shared_->Keep(ToTableSpec(FindWholeTable(shared_->Ready(), name)[0].spec)));
}

void Client::DropTable(std::string_view name) {
  Backend& backend = shared_->ReadyTo("drop a table");
  backend.Alter(ToTableSpec(FindReports(backend, name)[0].spec), {TableChange::Kind::kDrop});
  for (auto [kept, end] = shared_->specs.equal_range(name); kept != end; ++kept)
    shared_->memory.Forget(*kept->second);
}

std::vector<std::string> Client::ListTables() { return shared_->Ready().Names(); }

TableStats Client::Stats(const TableHandle& table) {
  TableStats stats;
  std::set<float> rates;
  for (const ServerReport::Table& part :
       FindWholeTable(shared_->Ready(), shared_->Own(table).name)) {
    stats.rows += part.rows;
    stats.bytes += part.bytes;
    stats.step = std::max(stats.step, part.step);
    rates.insert(part.rate);
  }
  stats.learning_rate = rates.size() == 1 ? *rates.begin() : NAN;
  return stats;
}

void Client::SetLearningRate(const TableHandle& table, float rate) {
  const TableChange change{.kind = TableChange::Kind::kSetRate, .rate = rate};
  CheckChange(shared_->Own(table), 0, change);
  shared_->ReadyTo("set a learning rate").Alter(table.spec(), change);
}

void Client::SetStep(const TableHandle& table, uint64_t step) {
  const TableChange change{.kind = TableChange::Kind::kSetStep, .step = step};
  // Checked here with the rows of all shards. Otherwise an empty shard would accept what the others
  // refuse.
  CheckChange(table.spec(), Stats(table).rows, change);
  shared_->ReadyTo("set a step").Alter(table.spec(), change);
}

Future Client::Pull(const TableHandle& table, std::span<const Key> keys, std::span<float> values) {
  return Future::Impl::Start(
      shared_, {.pulls = {{&shared_->Own(table), keys, values}}, .precision = shared_->precision});
}

Future Client::Pull(const TableHandle& table, std::span<float> values) {
  return Pull(table, {}, values);
}

Future Client::Push(const TableHandle& table, std::span<const Key> keys,
                    std::span<const float> values, Action action) {
  return Future::Impl::Start(
      shared_, ExchangeOf({&shared_->Own(table), keys, values, action}, shared_->precision));
}

Future Client::Push(const TableHandle& table, std::span<const float> values, Action action) {
  return Push(table, {}, values, action);
}

Future Client::PushPull(const Step& step) {
  for (const Step::Push& push : step.pushes) shared_->Own(push.table);
  for (const Step::Pull& pull : step.pulls) shared_->Own(pull.table);
  auto pooled = std::make_unique<PooledStep>(step, shared_->memory);
  Exchange exchange = pooled->exchange();
  exchange.precision = shared_->precision;
  return Future::Impl::Start(shared_, std::move(exchange), std::move(pooled));
}

Future Client::Get(const TableHandle& table, std::span<const Key> keys, std::span<float> values,
                   std::span<uint8_t> found, std::span<float> states) {
  return Future::Impl::Start(
      shared_, {.pulls = {{&shared_->Own(table), keys, values, /*gets=*/true, found, states}}});
}

Future Client::Put(const TableHandle& table, std::span<const Key> keys,
                   std::span<const float> values, std::span<const float> states) {
  return Future::Impl::Start(shared_, ExchangeOf({.table = &shared_->Own(table),
                                                  .keys = keys,
                                                  .values = values,
                                                  .action = Action::kAssign,
                                                  .states = states},
                                                 Precision::kFloat32));
}

Future Client::Erase(const TableHandle& table, std::span<const Key> keys) {
  return Future::Impl::Start(
      shared_, {.pushes = {{.table = &shared_->Own(table), .keys = keys, .erases = true}}});
}

std::vector<std::vector<ScoredKey>> Client::TopK(const TableHandle& table, const TopKQuery& query) {
  return FindTopK(shared_->Ready(), shared_->Own(table), query);
}

Future Client::Barrier(std::string_view group, uint32_t size, uint32_t member) {
  const Rendezvous rendezvous{.group = std::string(group), .size = size, .member = member};
  return Future::Impl::Start(shared_, {.rendezvous = rendezvous});
}

void Client::Scan(const TableHandle& table, const RowVisitor& visit) {
  shared_->Ready().Scan(shared_->Own(table), /*with_states=*/false,
                        [&](auto keys, auto values, auto /*states*/) {
                          visit(keys, values);
                          shared_->Ready();
                        });
}

void Client::ScanWithStates(const TableHandle& table, const StateVisitor& visit) {
  shared_->Ready().Scan(shared_->Own(table), /*with_states=*/true,
                        [&](auto keys, auto values, auto states) {
                          visit(keys, values, states);
                          shared_->Ready();
                        });
}

void Client::Checkpoint(std::string_view name, std::string_view attachment) {
  TakeCheckpoint(shared_->ReadyTo("take a checkpoint"), name, attachment);
}

std::string Client::Restore(std::string_view name) {
  return RestoreCheckpoint(shared_->ReadyTo("restore a checkpoint"), name);
}

void Client::DeleteCheckpoint(std::string_view name) {
  RemoveCheckpoint(shared_->ReadyTo("delete a checkpoint"), name);
}

std::vector<std::string> Client::ListCheckpoints() { return CheckpointNames(shared_->Ready()); }

void Client::Close() { shared_->Waiting().Close(); }

}  // namespace rowhouse
