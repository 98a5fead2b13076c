#include "ps/client/client.h"

#include <map>

#include "ps/base/fail.h"
#include "ps/base/random.h"
#include "ps/client/connection.h"
#include "ps/table/checks.h"

namespace rowhouse {

struct Future::Shared {
  explicit Shared(const SessionOptions& options) : connection(options) {}
  ~Shared() { connection.Close(); }

  // The session, once the user has heard of every earlier error.
  Session& Ready() {
    if (unheard) std::rethrow_exception(std::exchange(unheard, nullptr));
    return connection.session();
  }

  void Await(const Call& call) {
    connection.Wait(call);
    call.ThrowIfFailed();
  }

  // The spec for as long as a call may need it, which may be longer than its handle lasts.
  const TableSpec* Own(const TableHandle& table) const {
    const auto found = tables.find(table.spec().name);
    if (found == tables.end() || found->second.get() != &table.spec()) {
      Fail<InputError>("table {} is another client's; call CreateTable on this one too",
                       Quote(table.spec().name));
    }
    return &table.spec();
  }

  std::map<std::string, std::shared_ptr<const TableSpec>> tables;
  Connection connection;
  std::exception_ptr unheard;
};

Future::Future(std::shared_ptr<Shared> shared, std::shared_ptr<const Call> call)
    : shared_(std::move(shared)), call_(std::move(call)) {}

Future& Future::operator=(Future&& other) noexcept {
  Future finished(std::move(other));
  std::swap(shared_, finished.shared_);
  std::swap(call_, finished.call_);
  return *this;
}

Future::~Future() {
  try {
    Wait();
  } catch (...) {
    if (!shared_->unheard) shared_->unheard = std::current_exception();
  }
}

void Future::Wait() {
  if (const auto call = std::exchange(call_, nullptr)) shared_->Await(*call);
}

Client::Client(std::string_view endpoints, const ClientOptions& options) {
  constexpr std::chrono::milliseconds kShortest(100);
  constexpr std::chrono::milliseconds kLongest = std::chrono::hours(24 * 24);
  if (options.timeout < kShortest || options.startup_timeout < kShortest) {
    Fail<InputError>("a client's timeouts must be {} ms or more", kShortest.count());
  }
  std::optional<ClientKeys> keys;
  if (!options.key_dir.empty()) keys = ReadClientKeys(options.key_dir);
  shared_ = std::make_shared<Future::Shared>(
      SessionOptions{.servers = ParseEndpoints(endpoints),
                     .client = UniqueNumber(),
                     .timeout = std::min(options.timeout, kLongest),
                     .startup_timeout = std::min(options.startup_timeout, kLongest),
                     .precision = options.wire_precision,
                     .keys = keys});
  shared_->Await(*shared_->Ready().Declare({}));
}

TableHandle Client::CreateTable(const TableSpec& spec) {
  shared_->Await(*shared_->Ready().Declare({&spec, 1}));
  const auto made = shared_->tables.try_emplace(spec.name, std::make_shared<TableSpec>(spec));
  return TableHandle(made.first->second);
}

Future Client::Pull(const TableHandle& table, std::span<const Key> keys, std::span<float> values) {
  return {shared_, shared_->Ready().Submit({.pulls = {{shared_->Own(table), keys, values}}})};
}

Future Client::Pull(const TableHandle& table, std::span<float> values) {
  return Pull(table, {}, values);
}

Future Client::Push(const TableHandle& table, std::span<const Key> keys,
                    std::span<const float> values, Action action) {
  const TableSpec* spec = shared_->Own(table);
  // To a session, a dense push without values is a step without a gradient. Here it is a mistake.
  if (keys.empty()) CheckValueCount(*spec, RowsOf(*spec, keys), values.size());
  return {shared_, shared_->Ready().Submit({.pushes = {{spec, keys, values, action}}})};
}

Future Client::Push(const TableHandle& table, std::span<const float> values, Action action) {
  return Push(table, {}, values, action);
}

Future Client::Barrier(std::string_view group, uint32_t size, uint32_t member) {
  const Meeting meeting{.group = std::string(group), .size = size, .member = member};
  return {shared_, shared_->Ready().Submit({.meeting = meeting})};
}

void Client::Scan(const TableHandle& table, const RowVisitor& visit) {
  const TableSpec& spec = *shared_->Own(table);
  for (auto next = shared_->Ready().Scan(spec, {}); next != nullptr;) {
    const std::shared_ptr<const ScanCall> piece = std::exchange(next, nullptr);
    shared_->Await(*piece);
    if (piece->rest()) next = shared_->Ready().Scan(spec, *piece->rest());
    if (!piece->keys().empty()) visit(piece->keys(), piece->values());
  }
}

}  // namespace rowhouse
