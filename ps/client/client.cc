#include "ps/client/client.h"

#include <map>

#include "ps/base/fail.h"
#include "ps/base/random.h"
#include "ps/client/connection.h"
#include "ps/table/checks.h"

namespace rowhouse {

struct Client::Shared {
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

struct Future::Impl {
  static Future Start(const std::shared_ptr<Client::Shared>& shared, Exchange exchange) {
    // First, so that no call is left under way without a future if memory runs out.
    auto impl = std::make_unique<Impl>();
    impl->shared = shared;
    impl->call = shared->Ready().Submit(std::move(exchange));
    return Future(std::move(impl));
  }

  std::shared_ptr<Client::Shared> shared;
  // Null once it has been waited for.
  std::shared_ptr<const Call> call;
};

Future::Future() noexcept = default;
Future::Future(Future&& other) noexcept = default;
Future::Future(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}

Future& Future::operator=(Future&& other) noexcept {
  Future finished(std::move(other));
  std::swap(impl_, finished.impl_);
  return *this;
}

Future::~Future() {
  try {
    Wait();
  } catch (...) {
    if (!impl_->shared->unheard) impl_->shared->unheard = std::current_exception();
  }
}

void Future::Wait() {
  if (impl_ == nullptr) return;
  if (const auto call = std::exchange(impl_->call, nullptr)) impl_->shared->Await(*call);
}

Client::Client(std::string_view endpoints, const ClientOptions& options) {
  constexpr std::chrono::milliseconds kShortest(100);
  constexpr std::chrono::milliseconds kLongest = std::chrono::hours(24 * 24);
  if (options.timeout < kShortest || options.startup_timeout < kShortest) {
    Fail<InputError>("a client's timeouts must be {} ms or more", kShortest.count());
  }
  std::optional<ClientKeys> keys;
  if (!options.key_dir.empty()) keys = ReadClientKeys(options.key_dir);
  shared_ = std::make_shared<Shared>(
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
  return Future::Impl::Start(shared_, {.pulls = {{shared_->Own(table), keys, values}}});
}

Future Client::Pull(const TableHandle& table, std::span<float> values) {
  return Pull(table, {}, values);
}

Future Client::Push(const TableHandle& table, std::span<const Key> keys,
                    std::span<const float> values, Action action) {
  const TableSpec* spec = shared_->Own(table);
  // To a session, a dense push without values is a step without a gradient. Here it is a mistake.
  if (keys.empty()) CheckValueCount(*spec, RowsOf(*spec, keys), values.size());
  return Future::Impl::Start(shared_, {.pushes = {{spec, keys, values, action}}});
}

Future Client::Push(const TableHandle& table, std::span<const float> values, Action action) {
  return Push(table, {}, values, action);
}

Future Client::Barrier(std::string_view group, uint32_t size, uint32_t member) {
  const Rendezvous rendezvous{.group = std::string(group), .size = size, .member = member};
  return Future::Impl::Start(shared_, {.rendezvous = rendezvous});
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
