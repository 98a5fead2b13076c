// srun tells every task all the hosts, so each works out the addresses alone, and one that is
// restarted gets the same again.
#include <map>

#include "ps/base/fail.h"
#include "tools/engine/engines.h"
#include "tools/engine/environment.h"
#include "tools/engine/slurm_lists.h"

namespace rowhouse {
namespace {

// Steps that run at the same time have near numbers, and so get different runs of ports, all below
// those that Linux gives to outgoing connections.
uint16_t FirstPort() {
  constexpr uint64_t kLowest = 20000;
  constexpr uint64_t kRuns = 187;
  constexpr uint64_t kPortsInRun = 64;
  constexpr uint64_t kRunsBetweenSteps = 71;
  const uint64_t job = WholeNumber(Variable("SLURM_JOB_ID")).value_or(0);
  const uint64_t step = WholeNumber(Variable("SLURM_STEP_ID")).value_or(0);
  return kLowest + (job + kRunsBetweenSteps * step) % kRuns * kPortsInRun;
}

template <typename Parser>
auto ListIn(const std::string& variable, const Parser& parse) {
  const std::string text = NeededVariable(variable);
  const auto list = parse(text);
  if (!list) {
    Fail<InputError>("{} is {}, which is no list of Slurm's; give --endpoints", variable,
                     Quote(text));
  }
  return *list;
}

class Slurm : public Engine {
 public:
  using Engine::Engine;

  Addresses Locate(std::span<const uint32_t> ranks, Duration /*patience*/) override {
    const std::vector<std::string> hosts = ListIn(
        FirstSet({"SLURM_STEP_NODELIST", "SLURM_JOB_NODELIST", "SLURM_NODELIST"}), ParseHostList);
    const std::vector<uint32_t> nodes = NodesOfRanks(hosts.size());
    Addresses found{.bind_all = hosts.size() > 1};
    std::map<uint32_t, uint16_t> ports_taken;
    for (const uint32_t rank : ranks) {
      const uint32_t node = nodes[rank];
      found.endpoints.push_back({found.bind_all ? hosts[node] : "127.0.0.1",
                                 static_cast<uint16_t>(FirstPort() + ports_taken[node]++)});
    }
    return found;
  }

 private:
  std::vector<uint32_t> NodesOfRanks(size_t hosts) const {
    if (hosts == 1) return std::vector<uint32_t>(facts().size.value_or(0));
    const std::string distribution = Variable("SLURM_DISTRIBUTION");
    const std::vector<uint32_t> counts =
        ListIn(FirstSet({"SLURM_STEP_TASKS_PER_NODE", "SLURM_TASKS_PER_NODE"}), ParseTaskCounts);
    std::vector<uint32_t> nodes = NodesOfTasks(counts, distribution.starts_with("cyclic"));
    // Where this task really is tests the guess. If that is wrong for any task, it fails.
    if (distribution.starts_with("plane") || distribution.starts_with("arbitrary") ||
        counts.size() != hosts || nodes.size() != facts().size ||
        nodes[facts().rank] != NumberVariable("SLURM_NODEID")) {
      Fail<InputError>(
          "cannot tell on which node each task is; give srun --distribution=block or cyclic, or "
          "give rowhouse --endpoints");
    }
    return nodes;
  }
};

}  // namespace

std::unique_ptr<Engine> FindSlurm() {
  if (Variable("SLURM_PROCID").empty()) return nullptr;
  // A batch script, or the shell of salloc, is told that it is task 0 of many, though it runs
  // alone.
  constexpr uint32_t kFirstSpecialStep = 0xFFFFFFF0;
  const std::optional<uint32_t> step = WholeNumber(Variable("SLURM_STEP_ID"));
  if (step ? *step >= kFirstSpecialStep : Variable("ENVIRONMENT") == "BATCH") {
    Fail<InputError>(
        "--role=auto was started only once in this Slurm job; put `srun` before the command");
  }
  return std::make_unique<Slurm>(
      Engine::Facts{.name = "srun",
                    .rank = NumberVariable("SLURM_PROCID"),
                    .size = NumberVariable(FirstSet({"SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"}))});
}

}  // namespace rowhouse
