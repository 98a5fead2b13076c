#include "worker/store/racing_store.h"

#include "ps/base/fail.h"
#include "ps/table/checks.h"
#include "ps/table/sparse_table.h"

#ifdef __SANITIZE_THREAD__
extern "C" void AnnotateIgnoreWritesBegin(const char* file, int line);
extern "C" void AnnotateIgnoreWritesEnd(const char* file, int line);
#endif

namespace rowhouse {
namespace {

// While one exists, ThreadSanitizer ignores this thread: the races on weights are the design, and
// all others are still found.
struct [[maybe_unused]] MeantRace {
#ifdef __SANITIZE_THREAD__
  MeantRace() { AnnotateIgnoreWritesBegin(__FILE__, __LINE__); }
  ~MeantRace() { AnnotateIgnoreWritesEnd(__FILE__, __LINE__); }
#endif
};

// The index is held for less time than it takes to fall asleep and wake.
template <template <typename> typename Lock>
Lock<std::shared_mutex> Spin(std::shared_mutex& mutex) {
  constexpr int kSpins = 20'000;
  Lock<std::shared_mutex> lock(mutex, std::defer_lock);
  for (int spin = 0; spin < kSpins; ++spin) {
    if (lock.try_lock()) return lock;
  }
  lock.lock();
  return lock;
}

}  // namespace

void RacingTables::Abandon(std::exception_ptr error) {
  const std::lock_guard lock(rendezvous_mutex_);
  if (!error_) error_ = std::move(error);
  released_.notify_all();
}

std::vector<std::string> RacingTables::Arrive(const Rendezvous& rendezvous) {
  std::unique_lock lock(rendezvous_mutex_);
  payloads_.resize(rendezvous.size);
  payloads_[rendezvous.member] = rendezvous.payload;
  const uint64_t before = completed_rendezvous_;
  if (++arrived_ == rendezvous.size) {
    last_payloads_ = payloads_;
    arrived_ = 0;
    ++completed_rendezvous_;
    released_.notify_all();
  }
  released_.wait(lock, [&] { return completed_rendezvous_ > before || error_; });
  if (error_) std::rethrow_exception(error_);
  return last_payloads_;
}

Task RacingStore::Declare(std::span<const TableSpec> tables) {
  const std::lock_guard lock(shared_.index_mutex_);
  return shared_.store_.Declare(tables);
}

Task RacingStore::Scan(const TableSpec& table, const ScanVisitor& visit) {
  const std::lock_guard lock(shared_.index_mutex_);
  return shared_.store_.Scan(table, visit);
}

Task RacingStore::RunSnapshotCommand(SnapshotCommand /*command*/,
                                     std::vector<SnapshotList>& /*lists*/) {
  Fail("threads that race keep no snapshots");
}

void RacingStore::Apply(const Push& push, uint64_t step) {
  if (push.values.empty()) return;
  CheckPushed(*push.table, push.action, push.values);
  TableSet& tables = shared_.store_.tables();
  auto reading = Spin<std::shared_lock>(shared_.index_mutex_);
  Table& table = tables.Find(IdOf(*push.table));
  auto* sparse = dynamic_cast<SparseTable*>(&table);
  if (sparse == nullptr) {
    reading.unlock();
    const auto writing = Spin<std::unique_lock>(shared_.index_mutex_);
    table.set_clock({step, step});
    const MeantRace race;
    return table.Apply({.range = {0, push.table->rows}}, push.values.data(), push.action);
  }
  if (sparse->Find(push.keys, found_)) {
    sparse->ResolveRows(push.keys, found_, push.action, targets_);
    reading.unlock();
  } else {
    reading.unlock();
    const auto writing = Spin<std::unique_lock>(shared_.index_mutex_);
    tables.CheckRoom(table, {push.keys});
    sparse->ResolveRows(push.keys, found_, push.action, targets_);
  }
  const MeantRace race;
  UpdateRows(Update(table.spec(), push.action, step), targets_, push.values.data());
}

void RacingStore::Start(Exchange exchange, Transfer& transfer) {
  const bool is_step = !exchange.pushes.empty() && exchange.pushes[0].action != Action::kAssign;
  const uint64_t step = is_step ? shared_.step_++ : 0;
  for (const Push& push : exchange.pushes) Apply(push, step);
  std::vector<std::string> payloads;
  if (exchange.rendezvous) payloads = shared_.Arrive(*exchange.rendezvous);
  const auto lock = Spin<std::shared_lock>(shared_.index_mutex_);
  shared_.store_.Start({.pulls = std::move(exchange.pulls)}, transfer);
  transfer.payloads = std::move(payloads);
}

}  // namespace rowhouse
