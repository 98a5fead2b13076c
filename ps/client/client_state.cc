#include "ps/client/client_state.h"

#include <unistd.h>

#include "ps/base/fail.h"
#include "ps/table/spec_text.h"

namespace rowhouse {

Client::Shared::Shared(std::unique_ptr<Backend> tables, Precision wire_precision)
    : backend(std::move(tables)), precision(wire_precision), process(getpid()) {}

Client::Shared::~Shared() {
  // The child of a fork has none of the backend's threads, and must not say goodbye or save for its
  // parent.
  if (getpid() != process) std::ignore = backend.release();
  backend = nullptr;  // Its unfinished calls point to the specs.
}

Backend& Client::Shared::Waiting() {
  if (getpid() != process)
    Fail(
        "this client was made by process {}, and cannot be used after a fork; make a new one in "
        "the child",
        process);
  backend->deadline().Restart();
  return *backend;
}

Backend& Client::Shared::Ready() {
  if (unheard) std::rethrow_exception(std::exchange(unheard, nullptr));
  return Waiting();
}

Backend& Client::Shared::ReadyTo(std::string_view verb) {
  if (Ready().read_only())
    Fail<InputError>("this client is read-only, by its options or its key, so it cannot {}", verb);
  return *backend;
}

const TableSpec& Client::Shared::Own(const TableHandle& table) const {
  for (auto [kept, end] = specs.equal_range(table.spec().name); kept != end; ++kept) {
    if (kept->second.get() == &table.spec()) return table.spec();
  }
  Fail<InputError>("table {} is another client's; call CreateTable or OpenTable on this one too",
                   Quote(table.spec().name));
}

std::shared_ptr<const TableSpec> Client::Shared::Keep(const TableSpec& spec) {
  for (auto [kept, end] = specs.equal_range(spec.name); kept != end; ++kept) {
    if (ToSettings(*kept->second) == ToSettings(spec)) return kept->second;
  }
  return specs.emplace(spec.name, std::make_shared<TableSpec>(spec))->second;
}

Future Future::Impl::Start(const std::shared_ptr<Client::Shared>& shared, Exchange exchange,
                           std::unique_ptr<PooledStep> step) {
  // First, so that no call is left under way without a future if memory runs out.
  auto impl = std::make_unique<Impl>(Impl{shared, std::move(step), nullptr});
  const bool only_reads = exchange.pushes.empty() && !exchange.rendezvous;
  Backend& backend = only_reads ? shared->Ready() : shared->ReadyTo("push, erase or join a group");
  impl->call = backend.Submit(std::move(exchange));
  if (impl->call == nullptr && impl->WaitUntil(Time::max())) return {};
  return Future(std::move(impl));
}

bool Future::Impl::WaitUntil(Time until) {
  try {
    if (call != nullptr) {
      shared->Waiting().Wait(*call, until);
      if (!call->done()) return false;
      std::exchange(call, nullptr)->ThrowIfFailed();
    }
  } catch (...) {
    call = nullptr;
    step = nullptr;
    throw;
  }
  if (step != nullptr) std::exchange(step, nullptr)->Finish();
  return true;
}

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
  // This releases the client, which closes if nothing else holds it.
  if (impl_ != nullptr && impl_->WaitUntil(Time::max())) impl_ = nullptr;
}

bool Future::WaitFor(std::chrono::milliseconds patience) {
  if (impl_ != nullptr && impl_->WaitUntil(Deadline::After(patience))) impl_ = nullptr;
  return impl_ == nullptr;
}

}  // namespace rowhouse
