// A small learnable data set in a folder, and the processes that train on it.
#ifndef TESTS_CLUSTER_CLUSTER_H_
#define TESTS_CLUSTER_CLUSTER_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tests/support/files.h"
#include "tests/support/process.h"

namespace rowhouse {

using Flags = std::vector<std::string>;

Flags operator+(Flags flags, const Flags& more);

// Id lines with 4 tags and 400 words, sorted by tag. A row's words give its tag away.
std::string IdRows(int rows, uint64_t seed = 1);

// CSV with a header, four numbers and a label: the place of the largest of the first three.
std::string NumberRows(int rows, uint64_t seed);

// A hash of each file in the folder, at any depth.
std::map<Path, size_t> HashesOfFiles(const Path& folder);

// The steps of the snapshots in one process's folder, newest first.
std::vector<int> SnapshotSteps(const Path& folder);

// The latest process that `launch`, by its log, has started under a name such as "trainer 1".
pid_t LaunchedPid(const std::string& log, const std::string& name);

class Cluster {
 public:
  // Writes 200 training rows and 100 test rows under the default names.
  explicit Cluster(int servers = 1, int trainers = 1);

  const TempFolder& folder() const { return folder_; }
  const std::string& endpoint(int server) const { return endpoints_[server]; }

  // In the folder, for two passes. Later flags win. For `leash`, see ProcessOptions.
  std::unique_ptr<Process> Start(const Flags& flags, size_t leash = 0) const;
  std::unique_ptr<Process> Server(int index, const Flags& flags = {}) const;
  std::unique_ptr<Process> Trainer(int id, const Flags& flags = {}, size_t leash = 0) const;

  // Runs all servers and trainers to their ends, and throws unless all succeed.
  void Run(const Flags& flags = {}) const;

  std::string Weights(int epoch = 2) const;

 private:
  Flags Placement() const;

  TempFolder folder_;
  std::vector<std::string> endpoints_;
  int trainers_;
};

}  // namespace rowhouse

#endif  // TESTS_CLUSTER_CLUSTER_H_
