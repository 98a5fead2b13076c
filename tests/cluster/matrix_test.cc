// Faults come where features meet. Each seed draws a strategy, a protection, a way to stop, a way
// to move the snapshots and one change, and checks what docs/snapshots.md and docs/privacy.md
// promise.
//
// MATRIX_SEEDS=1000 runs that many seeds. A failure names its seed, for --gtest_filter.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "ps/base/random.h"
#include "tests/cluster/cluster.h"

namespace rowhouse {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr int kPasses = 6;

struct Kind {
  Flags flags;
  int trainers = 2;
  bool has_equal_bytes = true;
};

// Each strategy, with each protection that it takes.
const std::vector<Kind> kKinds = {
    {{"--strategy=sync"}},
    {{"--strategy=sync", "--push_fraction=0.5"}},
    {{"--strategy=async"}, 2, false},
    {{"--strategy=ssp"}, 2, false},
    {{"--strategy=geo", "--local_steps=2"}},
    {{"--strategy=local_sgd"}},
    {{"--strategy=hierarchical", "--clusters=2"}},
    {{"--strategy=gossip"}},
    {{"--strategy=fedavg", "--cohort=2"}, 3},
    {{"--strategy=fedavg", "--secure_aggregation"}},
    {{"--strategy=fedavg", "--cohort=2", "--dp_sigma=1"}, 3, false},
    {{"--strategy=fedavg", "--secure_aggregation", "--dp_epsilon=5"}, 2, false},
    {{"--strategy=sync", "--dp_sigma=1"}, 1, false},
    {{"--strategy=sync", "--dp_epsilon=5"}, 1, false},
};

enum class Change : uint8_t { kOneRow, kOneValue, kOneSidedFlag, kPrivacy, kLedger };
constexpr int kChanges = 5;

class Matrix : public testing::TestWithParam<int> {
 protected:
  Matrix() {
    job_ = kind_.flags + Flags{"--network=softmax",
                               "--classes=3",
                               "--batch_size=4",
                               "--print_batch=1",
                               fmt::format("--trainers={}", kind_.trainers),
                               fmt::format("--{}={}", federated_ ? "rounds" : "pass_num", kPasses)};
    for (int id = 0; id < 3; ++id) folder_.Write(fmt::format("{}.csv", id), NumberRows(96, id));
    if (kind_.trainers > 1 && random_.Below(2) == 0) {
      data_ = "{id}.csv";
      job_.emplace_back("--data_split=own");
    }
  }

  bool Has(std::string_view prefix) const {
    return std::ranges::any_of(kind_.flags, [&](auto& flag) { return flag.starts_with(prefix); });
  }

  std::unique_ptr<Process> Start(const Flags& flags, size_t leash = 0) {
    const Flags place = {random_.Below(4) == 0 ? "launch" : "simulate",
                         "--data_dir=" + data_,
                         fmt::format("--pservers={}", servers_),
                         "--snapshot_dir=" + snapshots_,
                         fmt::format("--snapshot_steps={}", federated_ ? 1 : 8),
                         "--snapshot_keep=4",
                         "--summary=summary.json"};
    return std::make_unique<Process>(place + flags,
                                     ProcessOptions{.folder = folder_.path(), .leash = leash});
  }

  // Returns the summary's epsilon, or 0.
  double Finish(const std::string& expected_note) {
    remove_all(folder_ / "model_");
    const ProcessResult result = Start(job_)->Wait();
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_THAT(result.err, HasSubstr(expected_note));
    return nlohmann::json::parse(folder_.Read("summary.json")).value("epsilon", 0.0);
  }

  std::string Weights() const {
    return folder_.Read(fmt::format("model_/epoch_{}/weights.safetensors", kPasses));
  }

  // By SIGTERM, as if by a kill before the last snapshot, or at the job's end.
  void RunAndStop() {
    const uint64_t way = random_.Below(3);
    const auto run = Start(job_, /*leash=*/way == 0 ? 4096 : 0);
    if (way == 0) {
      run->WaitForOutput(federated_ ? "round:2 " : "epoch_2 start");
      if (run->Running()) run->Signal(SIGTERM);
    }
    run->Wait();
    if (way != 1) return;
    const Path server = folder_ / snapshots_ / "server_0";
    remove_all(server / fmt::format("step_{}", SnapshotSteps(server).at(0)));
  }

  void MoveSnapshots() {
    const uint64_t way = random_.Below(3);
    if (way == 0) return;
    if (way == 1) {
      rename(folder_ / snapshots_, folder_ / "moved");
    } else {
      servers_ = servers_ % 3 + 1;
      const ProcessResult result =
          RunProcess({"redeal", "--snapshot_dir", folder_ / snapshots_, "--pservers",
                      std::to_string(servers_), "--out", folder_ / "moved"});
      ASSERT_EQ(result.status, 0) << result;
    }
    snapshots_ = "moved";
    if (random_.Below(2) == 0) data_ = folder_ / data_;
  }

  void ExpectRefused(const Flags& flags) {
    const auto before = HashesOfFiles(folder_ / snapshots_);
    const ProcessResult result = Start(flags)->Wait();
    EXPECT_EQ(result.status, 2) << result;
    EXPECT_THAT(result.err, testing::ContainsRegex("snapshot|ledger"));
    EXPECT_THAT(HashesOfFiles(folder_ / snapshots_), testing::IsSupersetOf(before));
  }

  // Then puts the file back.
  void ExpectRefusedWith(const Path& file, const std::string& bytes) {
    const std::string original = folder_.Read(file);
    bytes.empty() ? static_cast<void>(remove(folder_ / file))
                  : static_cast<void>(folder_.Write(file, bytes));
    ExpectRefused(job_);
    folder_.Write(file, original);
  }

  void TryChange(Change change) {
    if (change == Change::kLedger && has_dp_) {
      for (const Path& file : fs::directory_iterator(folder_ / snapshots_)) {
        if (file.extension() == ".json") return ExpectRefusedWith(file, "");
      }
      ADD_FAILURE() << "there is no ledger";
    } else if (change == Change::kPrivacy && has_dp_) {
      Flags without = job_;
      std::erase_if(without, [](const std::string& flag) { return flag.starts_with("--dp_"); });
      ExpectRefused(without);
    } else if (change == Change::kPrivacy && federated_) {
      ExpectRefused(job_ + Flags{"--dp_sigma=1"});
    } else if (change == Change::kOneSidedFlag && federated_) {
      ExpectRefused(job_ + Flags{"--local_steps=3"});
    } else if (change == Change::kOneSidedFlag && Has("--strategy=sync") &&
               kind_.flags.size() == 1) {
      ExpectRefused(job_ + Flags{"--push_fraction=0.5"});
    } else if (change == Change::kOneValue) {
      const Flags flags = {"--seed=2", "--base_lr=0.02", "--warmup=0.1", "--batch_size=3"};
      ExpectRefused(job_ + Flags{flags[random_.Below(flags.size())]});
    } else {
      const Path file = data_.ends_with("0.csv") ? "0.csv" : "1.csv";
      std::string rows = folder_.Read(file);
      char& last_label = rows[rows.size() - 2];
      last_label = last_label == '0' ? '1' : '0';
      ExpectRefusedWith(file, rows);
    }
  }

  Random random_{static_cast<uint64_t>(GetParam())};
  const Kind& kind_ = kKinds[GetParam() % kKinds.size()];
  const bool federated_ = Has("--strategy=fedavg");
  const bool has_dp_ = Has("--dp_");
  const TempFolder folder_;
  Flags job_;
  std::string data_ = "0.csv";
  std::string snapshots_ = "unbroken";
  uint64_t servers_ = 1 + random_.Below(2);
};

TEST_P(Matrix, AJobRefusesAnyChangeAndOtherwiseEndsAsIfUnbroken) {
  SCOPED_TRACE(testing::PrintToString(job_));
  const double unbroken_epsilon = Finish("");
  const std::string unbroken = Weights();
  snapshots_ = "stopped";
  RunAndStop();
  MoveSnapshots();
  TryChange(static_cast<Change>(GetParam() / kKinds.size() % kChanges));

  const double epsilon = Finish("resuming from the snapshot");
  EXPECT_TRUE(Weights() == unbroken || !kind_.has_equal_bytes);
  EXPECT_EQ(epsilon > 0, has_dp_);
  if (Has("--dp_epsilon")) {
    // After repeated steps it stops before the payment that would pass the target.
    EXPECT_THAT(epsilon, testing::AllOf(testing::Gt(4.8), testing::Le(5)));
  } else {
    EXPECT_GE(epsilon, unbroken_epsilon);
  }
}

int Seeds() {
  const char* given = std::getenv("MATRIX_SEEDS");
  return given != nullptr ? std::stoi(given) : kChanges * static_cast<int>(kKinds.size());
}

INSTANTIATE_TEST_SUITE_P(Seed, Matrix, testing::Range(0, Seeds()));

}  // namespace
}  // namespace rowhouse
