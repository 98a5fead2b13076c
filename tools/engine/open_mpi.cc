// Open MPI's variables tell no hosts. So the copies choose free ports, and tell each other through
// PMIx, the service that mpirun runs for just that.
#include <dlfcn.h>
#include <pmix.h>

#include <atomic>
#include <cstdlib>
#include <thread>

#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "tools/engine/engines.h"
#include "tools/engine/environment.h"
#include "tools/launch/port.h"

namespace rowhouse {
namespace {

[[noreturn]] void FailWithoutPmix(std::string_view cause) {
  Fail<InputError>(
      "cannot learn the other ranks' addresses from mpirun: {}; install libpmix2, or give "
      "--endpoints, and --reader_endpoints and --scheduler_endpoint if the job has those",
      cause);
}

// Loaded only now, so that no other command needs the library or waits for it. It is never
// unloaded.
template <typename Function>
Function* PmixFunction(const char* name) {
  void* library = dlopen("libpmix.so.2", RTLD_NOW | RTLD_GLOBAL);
  void* function = library == nullptr ? nullptr : dlsym(library, name);
  if (function == nullptr) FailWithoutPmix(dlerror());
  return reinterpret_cast<Function*>(function);
}

#define PMIX_FUNCTION(name) PmixFunction<decltype(name)>(#name)

void Check(pmix_status_t status) {
  if (status != PMIX_SUCCESS) FailWithoutPmix(PMIX_FUNCTION(PMIx_Error_string)(status));
}

// Texts by name, which all ranks share.
class Board {
 public:
  Board() { Check(PMIX_FUNCTION(PMIx_Init)(&own_, nullptr, 0)); }
  Board(const Board&) = delete;
  Board& operator=(const Board&) = delete;
  ~Board() { finalize_(nullptr, 0); }

  static void Put(const std::string& name, std::string text) {
    pmix_value_t value{.type = PMIX_STRING, .data = {.string = text.data()}};
    Check(PMIX_FUNCTION(PMIx_Put)(PMIX_GLOBAL, name.c_str(), &value));
  }

  // Returns once every rank has put all of its own.
  static void AwaitAll(Duration patience) {
    // Static, since the answer may come after we have given up.
    static std::atomic<pmix_status_t> outcome = PMIX_OPERATION_IN_PROGRESS;
    const auto on_end = [](pmix_status_t status, void* /*context*/) { outcome = status; };
    Check(PMIX_FUNCTION(PMIx_Commit)());
    const pmix_status_t start =
        PMIX_FUNCTION(PMIx_Fence_nb)(nullptr, 0, &CollectData(), 1, on_end, nullptr);
    if (start == PMIX_OPERATION_SUCCEEDED) return;
    Check(start);
    const Time end = SystemClock().Now() + patience;
    while (outcome == PMIX_OPERATION_IN_PROGRESS) {
      ThrowIfInterrupted();
      if (SystemClock().Now() > end) {
        Fail("some ranks did not come within {} s; give every rank the same rowhouse command",
             ToSeconds(patience));
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    Check(outcome);
  }

  std::string Get(uint32_t rank, const std::string& name) const {
    pmix_proc_t owner = own_;
    owner.rank = rank;
    pmix_value_t* value = nullptr;
    const pmix_status_t status =
        PMIX_FUNCTION(PMIx_Get)(&owner, name.c_str(), &CollectedOnly(), 1, &value);
    if (status != PMIX_SUCCESS || value->type != PMIX_STRING) {
      Fail<InputError>("rank {} told no address; give every rank the same flags", rank);
    }
    std::string text = value->data.string;
    std::free(value->data.string);
    std::free(value);
    return text;
  }

 private:
  static const pmix_info_t& CollectData() {
    static const pmix_info_t kOption = {PMIX_COLLECT_DATA, 0, {PMIX_BOOL, {true}}};
    return kOption;
  }

  // Without it, PMIx waits for ever for a text that was not put.
  static const pmix_info_t& CollectedOnly() {
    static const pmix_info_t kOption = {PMIX_IMMEDIATE, 0, {PMIX_BOOL, {true}}};
    return kOption;
  }

  decltype(PMIx_Finalize)* finalize_ = PMIX_FUNCTION(PMIx_Finalize);
  pmix_proc_t own_{};
};

class OpenMpi : public Engine {
 public:
  using Engine::Engine;

  Addresses Locate(std::span<const uint32_t> ranks, Duration patience) override {
    if (Variable("PMIX_NAMESPACE").empty()) FailWithoutPmix("PMIX_NAMESPACE is not set");
    Addresses found{.bind_all =
                        WholeNumber(Variable("OMPI_COMM_WORLD_LOCAL_SIZE")) != facts().size};
    const auto name_of = [](size_t place) { return fmt::format("rowhouse.endpoint{}", place); };
    const Board board;
    for (size_t i = 0; i < ranks.size(); ++i) {
      if (ranks[i] != facts().rank) continue;
      Endpoint own = ParseEndpoint(ports_.emplace_back().endpoint());
      if (found.bind_all) own.host = HostName();
      Board::Put(name_of(i), own.ToString());
    }
    Board::AwaitAll(patience);
    for (size_t i = 0; i < ranks.size(); ++i)
      found.endpoints.push_back(ParseEndpoint(board.Get(ranks[i], name_of(i))));
    return found;
  }

 private:
  std::vector<ReservedPort> ports_;
};

}  // namespace

std::unique_ptr<Engine> FindOpenMpi() {
  if (Variable("OMPI_COMM_WORLD_RANK").empty()) return nullptr;
  return std::make_unique<OpenMpi>(Engine::Facts{.name = "mpirun",
                                                 .rank = NumberVariable("OMPI_COMM_WORLD_RANK"),
                                                 .size = NumberVariable("OMPI_COMM_WORLD_SIZE")});
}

}  // namespace rowhouse
