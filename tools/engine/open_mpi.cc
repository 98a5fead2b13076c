// Open MPI's variables tell no hosts. So the copies choose free ports, and tell each other through
// PMIx, the service that mpirun runs for just that.
#include <dlfcn.h>

#include <atomic>
#include <cstdlib>
#include <thread>

#include "ps/base/fail.h"
#include "ps/base/interrupt.h"
#include "tools/engine/engines.h"
#include "tools/engine/environment.h"
#include "tools/engine/pmix.h"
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
  void* library = dlopen(pmix::kLibrary, RTLD_NOW | RTLD_GLOBAL);
  void* function = library == nullptr ? nullptr : dlsym(library, name);
  if (function == nullptr) FailWithoutPmix(dlerror());
  return reinterpret_cast<Function*>(function);
}

#define PMIX_FUNCTION(name) PmixFunction<pmix::name>("PMIx_" #name)

void Check(pmix::Status status) {
  if (status != pmix::kSuccess) FailWithoutPmix(PMIX_FUNCTION(Error_string)(status));
}

// Texts by name, which all ranks share.
class Board {
 public:
  Board() { Check(PMIX_FUNCTION(Init)(&own_, nullptr, 0)); }
  Board(const Board&) = delete;
  Board& operator=(const Board&) = delete;
  ~Board() { finalize_(nullptr, 0); }

  static void Put(const std::string& name, std::string text) {
    pmix::Value value{.type = pmix::Value::kString, .data = {.string = text.data()}};
    Check(PMIX_FUNCTION(Put)(pmix::kGlobalScope, name.c_str(), &value));
  }

  // Returns once every rank has put all of its own.
  static void AwaitAll(Duration patience) {
    // Static, since the answer may come after we have given up.
    static std::atomic<pmix::Status> outcome = pmix::kInProgress;
    const auto on_end = [](pmix::Status status, void* /*context*/) { outcome = status; };
    Check(PMIX_FUNCTION(Commit)());
    const pmix::Status start =
        PMIX_FUNCTION(Fence_nb)(nullptr, 0, &pmix::kCollectData, 1, on_end, nullptr);
    if (start == pmix::kDoneAtOnce) return;
    Check(start);
    const Time end = SystemClock().Now() + patience;
    while (outcome == pmix::kInProgress) {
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
    pmix::Process owner = own_;
    owner.rank = rank;
    pmix::Value* value = nullptr;
    const pmix::Status status =
        PMIX_FUNCTION(Get)(&owner, name.c_str(), &pmix::kImmediate, 1, &value);
    if (status != pmix::kSuccess || value->type != pmix::Value::kString) {
      Fail<InputError>("rank {} told no address; give every rank the same flags", rank);
    }
    std::string text = value->data.string;
    std::free(value->data.string);
    std::free(value);
    return text;
  }

 private:
  pmix::Finalize* finalize_ = PMIX_FUNCTION(Finalize);
  pmix::Process own_{};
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
