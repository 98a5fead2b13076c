#include "tests/cluster/cluster.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <functional>

#include "ps/base/fail.h"
#include "ps/base/random.h"

namespace rowhouse {

Flags operator+(Flags flags, const Flags& more) {
  flags.insert(flags.end(), more.begin(), more.end());
  return flags;
}

std::string IdRows(int rows, uint64_t seed) {
  Random random(seed);
  std::string text;
  for (int row = 0; row < rows; ++row) {
    const uint64_t tag = row * 4 / rows;
    text += fmt::format("{},", tag);
    for (uint64_t left = 3 + random.Below(10); left > 0; --left) {
      text += fmt::format("{} ", left % 2 == 0 ? tag * 10 + random.Below(10) : random.Below(400));
    }
    text += '\n';
  }
  return text;
}

std::string NumberRows(int rows, uint64_t seed) {
  Random random(seed);
  std::string text = "a,b,c,d,label\n";
  for (int row = 0; row < rows; ++row) {
    const std::array x = {random.Around(1), random.Around(1), random.Around(1)};
    text += fmt::format("{},{},{},{},{}\n", x[0], x[1], x[2], random.Around(1),
                        std::ranges::max_element(x) - x.begin());
  }
  return text;
}

std::map<Path, size_t> HashesOfFiles(const Path& folder) {
  std::map<Path, size_t> files;
  for (const Path& path : std::filesystem::recursive_directory_iterator(folder)) {
    if (is_regular_file(path)) files[path] = std::hash<std::string>()(ReadFile(path, SIZE_MAX));
  }
  return files;
}

std::vector<int> SnapshotSteps(const Path& folder) {
  constexpr std::string_view kPrefix = "step_";
  std::vector<int> steps;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(kPrefix)) steps.push_back(std::stoi(name.substr(kPrefix.size())));
  }
  std::ranges::sort(steps, std::greater());
  return steps;
}

pid_t LaunchedPid(const std::string& log, const std::string& name) {
  const std::string words = name + " is process ";
  const size_t place = log.rfind(words);
  if (place == std::string::npos) Fail("launch has not said: {}\n{}", words, log);
  return std::stoi(log.substr(place + words.size()));
}

Cluster::Cluster(int servers, int trainers) : endpoints_(servers), trainers_(trainers) {
  for (std::string& endpoint : endpoints_) endpoint = FreeEndpoint();
  folder_.Write("train_data/rows.csv", IdRows(200));
  folder_.Write("test_data/rows.csv", IdRows(100, 2));
  folder_.Write("vocab_text.txt", "400\n");
  folder_.Write("vocab_tag.txt", "4\n");
}

std::unique_ptr<Process> Cluster::Start(const Flags& flags, size_t leash) const {
  return std::make_unique<Process>(Flags{"--pass_num=2"} + flags,
                                   ProcessOptions{.folder = folder_.path(), .leash = leash});
}

Flags Cluster::Placement() const {
  return {"--is_local=0", fmt::format("--endpoints={}", fmt::join(endpoints_, ", ")),
          fmt::format("--trainers={}", trainers_)};
}

std::unique_ptr<Process> Cluster::Server(int index, const Flags& flags) const {
  return Start(Placement() + Flags{"--role=pserver", "--current_endpoint", endpoint(index)} +
               flags);
}

std::unique_ptr<Process> Cluster::Trainer(int id, const Flags& flags, size_t leash) const {
  return Start(Placement() + Flags{"--role=trainer", "--trainer_id", std::to_string(id)} + flags,
               leash);
}

void Cluster::Run(const Flags& flags) const {
  std::vector<std::unique_ptr<Process>> processes;
  processes.reserve(trainers_ + endpoints_.size());
  for (int id = 0; id < trainers_; ++id) processes.push_back(Trainer(id, flags));
  for (int i = 0; i < std::ssize(endpoints_); ++i) processes.push_back(Server(i, flags));
  for (const auto& process : processes) {
    const ProcessResult result = process->Wait();
    if (result.status != 0) Fail("status {}: {}", result.status, result.err);
  }
}

std::string Cluster::Weights(int epoch) const {
  return folder_.Read(fmt::format("model_/epoch_{}/weights.safetensors", epoch));
}

}  // namespace rowhouse
