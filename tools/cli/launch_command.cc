#include "tools/cli/cluster_flags.h"
#include "tools/cli/commands.h"
#include "tools/cli/flags.h"
#include "tools/cli/train_flags.h"
#include "tools/launch/local_job.h"

DEFINE_int32(pservers, 1, "the number of servers");

namespace rowhouse {
namespace {

// Of each role. Every trainer has a connection to every server, and each costs file descriptors.
constexpr int kMostProcesses = 64;

void Launch(const Operands& /*operands*/) {
  CheckFlagRange("pservers", 1, kMostProcesses);
  CheckFlagRange("trainers", 1, kMostProcesses);
  CheckFlagOutputFile("summary");
  FlagNames passed_on = AllOf({TrainFlags(), TimeoutFlags()});
  std::erase(passed_on, "summary");
  RunLocalJob({.pservers = FLAGS_pservers,
               .trainers = FLAGS_trainers,
               .train_flags = GivenFlags(passed_on),
               .summary = FLAGS_summary});
}

}  // namespace

Command LaunchCommand() {
  return {.name = "launch",
          .summary = "Train with servers and trainers as processes on this machine",
          .usage = "--pservers=N --trainers=M [TRAIN_FLAGS]",
          .example = "--pservers=2 --trainers=2 --train_dir=train_data --optimizer=adagrad",
          .flags = AllOf({{"pservers", "trainers"}, TrainFlags(), TimeoutFlags()}),
          .run = Launch};
}

}  // namespace rowhouse
