// A folder with data, in which to write jobs and start their processes.
#ifndef TESTS_CLUSTER_JOB_H_
#define TESTS_CLUSTER_JOB_H_

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tests/cluster/cluster.h"

namespace rowhouse {

// The files under a folder, sorted.
inline std::vector<std::string> FilesIn(const Path& folder) {
  std::set<std::string> files;
  for (const std::filesystem::directory_entry& entry :
       std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.insert(entry.path().lexically_relative(folder));
  }
  return {files.begin(), files.end()};
}

class JobTest : public testing::Test {
 protected:
  using Variables = std::map<std::string, std::string>;

  const TempFolder& folder() const { return cluster_.folder(); }
  const std::string& server(int id) const { return cluster_.endpoint(id); }

  ProcessResult Run(const Flags& arguments, const Variables& variables = {}) const {
    return RunProcess(arguments, {.folder = folder().path(), .environment = variables});
  }

  // Two servers and two trainers.
  void MakeJob(const std::string& out, const Flags& flags = {}) const {
    const ProcessResult result = Run(Flags{"job", "--out=" + out, "--trainers=2", "--pass_num=2",
                                           fmt::format("--endpoints={},{}", server(0), server(1))} +
                                     flags);
    ASSERT_EQ(result.status, 0) << result;
  }

  Flags Federated() const {
    return {"--strategy=fedavg", "--rounds=2", "--scheduler_endpoint=" + scheduler_};
  }

  Process& Start(const Flags& flags, const Variables& variables = {}, const Path& within = ".") {
    const ProcessOptions options{.folder = folder() / within, .environment = variables};
    return *running_.emplace_back(std::make_unique<Process>(Flags{"train"} + flags, options));
  }

  void AwaitAll() {
    for (const auto& process : std::exchange(running_, {})) {
      const ProcessResult result = process->Wait();
      ASSERT_EQ(result.status, 0) << result;
    }
  }

  // Those of the job that MakeJob writes, from processes that were given every flag.
  void ExpectUsualWeights(const Path& model_dir = "model_") const {
    const Cluster by_hand(2, 2);
    by_hand.Run();
    EXPECT_TRUE(folder().Read(model_dir / "epoch_2/weights.safetensors") == by_hand.Weights());
  }

  void ExpectRefused(const Flags& arguments, const std::string& cause,
                     const Variables& variables = {}) const {
    const ProcessResult result = Run(arguments, variables);
    EXPECT_EQ(result.status, 2) << result;
    EXPECT_THAT(result.out, testing::Not(testing::HasSubstr("run pserver")));
    EXPECT_THAT(result.err, testing::AllOf(testing::MatchesRegex("rowhouse: [^\n]*\n"),
                                           testing::HasSubstr(cause)));
  }

  Cluster cluster_{2, 2};
  const std::string scheduler_ = FreeEndpoint();
  std::vector<std::unique_ptr<Process>> running_;
};

}  // namespace rowhouse

#endif  // TESTS_CLUSTER_JOB_H_
