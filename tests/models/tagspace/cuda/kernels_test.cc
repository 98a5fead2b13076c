// Runs on the emulated driver; with ROWHOUSE_TEST_GPUS=N, on that many real GPUs instead.
#include <dlfcn.h>
#include <gmock/gmock.h>

#include <cstring>
#include <set>

#include "models/tagspace/cuda/cuda_tagspace.h"
#include "models/tagspace/cuda/kernel_image.h"
#include "tests/models/tagspace/runner.h"

namespace rowhouse {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

class CudaKernels : public testing::Test {
 protected:
  void SetUp() override {
    if (const char* real = std::getenv("ROWHOUSE_TEST_GPUS")) {
      gpus_ = std::stoi(real);
      return;
    }
    ASSERT_NE(dlopen("tests/models/tagspace/cuda/libcuda.so.1", RTLD_NOW), nullptr) << dlerror();
  }

  Runner OnGpu(const Network& network, CudaOptions options = {}) {
    options.devices = std::min(options.devices, gpus_);
    options.cross_checks = false;
    return {network, *models_.emplace_back(NewCudaTagSpace(network.model, options))};
  }

  uint32_t Between(uint32_t least, uint32_t most) {
    return least + random_.Below(most - least + 1);
  }

  uint32_t gpus_ = 3;
  Random random_{7};
  std::vector<std::unique_ptr<Model>> models_;
};

std::set<Key> RowsWithAGradient(const Runner& runner, size_t table) {
  return {runner.gradients[table].keys.begin(), runner.gradients[table].keys.end()};
}

void ExpectSameResult(Runner& gpu, std::span<const Example> batch) {
  Runner cpu(gpu.network);
  const Score expected = cpu.Run(batch);
  const Score score = gpu.Run(batch);
  EXPECT_EQ(score.correct, expected.correct);
  EXPECT_NEAR(score.loss, expected.loss, 1e-4 * (1 + expected.loss));
  for (size_t table = 0; table < TagSpace::kTableCount; ++table) {
    EXPECT_EQ(RowsWithAGradient(gpu, table), RowsWithAGradient(cpu, table)) << table;
    const std::vector<float> wanted = cpu.WholeGradient(table);
    const float largest = std::max(std::ranges::max(wanted), -std::ranges::min(wanted));
    const std::vector<float> gradient = gpu.WholeGradient(table);
    for (size_t i = 0; i < wanted.size(); ++i) {
      ASSERT_NEAR(gradient[i], wanted[i], 1e-4 * largest) << "table " << table << ", value " << i;
    }
  }
}

TEST_F(CudaKernels, MatchEigenAtTheBenchmarksSizes) {
  const Network network({.words = 300, .tags = 4, .neg_size = kEveryTag, .margin = 1}, 1);
  Runner runner = OnGpu(network);
  ExpectPlainResult(runner, Batch(network.model.config(), {35, 1, 2, 42, 17}, random_));
}

TEST_F(CudaKernels, MatchEigenOnOddSizesOnSeveralGpusAndInSlices) {
  for (int round = 0; round < 15; ++round) {
    SCOPED_TRACE(round);
    const TagSpaceConfig config{.words = Between(1, 60),
                                .tags = Between(2, round % 4 == 0 ? 70 : 9),
                                .emb_dim = Between(2, round % 3 == 0 ? 70 : 6),
                                .hid_dim = Between(1, round % 3 == 1 ? 600 : 40),
                                .win_size = Between(1, round % 2 == 0 ? 8 : 20),
                                .neg_size = kEveryTag,
                                .margin = random_.Unit()};
    const Network network(config, round);
    Runner runner = OnGpu(
        network, {.devices = Between(1, 3), .slice_floats = round % 5 == 0 ? 999U : 999'999U});
    // The second batch meets what the first left in the GPU's memory.
    for (const uint32_t most : {7, 2}) {
      std::vector<size_t> lengths(Between(1, most));
      for (size_t& length : lengths) length = Between(1, 40);
      ExpectPlainResult(runner, Batch(config, lengths, random_));
    }
  }
}

TEST_F(CudaKernels, MatchEigenOnEmptyAndVeryLongTexts) {
  const Network network(
      {.words = 500, .tags = 3, .hid_dim = 20, .win_size = 4, .neg_size = kEveryTag, .margin = 2},
      2);
  Runner runner = OnGpu(network);
  ExpectPlainResult(runner, Batch(network.model.config(), {0, 5001, 0, 3}, random_));
  ExpectPlainResult(runner, Batch(network.model.config(), {0}, random_));
}

TEST_F(CudaKernels, MatchEigenOnMoreTextsThanABlockHasThreads) {
  const Network network({.words = 50, .tags = 3, .emb_dim = 2, .hid_dim = 3, .neg_size = kEveryTag},
                        2);
  Runner runner = OnGpu(network);
  ExpectPlainResult(runner, Batch(network.model.config(), std::vector<size_t>(530, 2), random_));
}

// Makes all rows of an embedding table equal.
void Flatten(Network& network, size_t table) {
  std::vector<float>& values = network.tables[table];
  const size_t width = network.model.config().emb_dim;
  for (size_t i = width; i < values.size(); ++i) values[i] = values[i % width];
}

TEST_F(CudaKernels, GiveATieToTheFirstPosition) {
  Network network(
      {.words = 99, .tags = 4, .hid_dim = 33, .win_size = 1, .neg_size = kEveryTag, .margin = 2},
      3);
  Flatten(network, TagSpace::kTextEmb);
  const Batch batch(network.model.config(), {90}, random_);
  Runner runner = OnGpu(network);
  ExpectPlainResult(runner, batch);
  EXPECT_THAT(runner.gradients[TagSpace::kTextEmb].keys, ElementsAre(batch.examples()[0].words[0]));
}

TEST_F(CudaKernels, GiveATieToTheFirstNegative) {
  Network network({.words = 9, .tags = 80, .hid_dim = 33, .neg_size = 70}, 3);
  Flatten(network, TagSpace::kTagEmb);
  Runner runner = OnGpu(network);
  runner.Run(Batch(network.model.config(), {4}, random_).examples());
  const std::vector<Key> drawn = runner.Keys(TagSpace::kTagEmb);
  EXPECT_THAT(runner.gradients[TagSpace::kTagEmb].keys, ElementsAre(drawn[0], drawn[1]));
}

TEST_F(CudaKernels, MatchTheCpuUnderEveryLossWithDropoutAndSeveralTags) {
  const std::vector<uint32_t> words = {1, 5, 9, 2, 2, 7, 30, 11};
  const std::vector<uint32_t> tags = {3, 44, 0};
  for (const Loss loss : {Loss::kHardest, Loss::kWarp, Loss::kSoftmax}) {
    for (const uint32_t negatives : {2, 45, 99}) {
      const Network network({.words = 31,
                             .tags = 50,
                             .hid_dim = 21,
                             .neg_size = negatives,
                             .word_dropout = 0.3F,
                             .loss = loss},
                            negatives);
      std::vector<Example> batch(5);
      for (size_t i = 0; i < batch.size(); ++i) {
        batch[i] = {Ids(tags).first(1 + i % 3), Ids(words).subspan(i), random_.Next()};
      }
      Runner runner = OnGpu(network, {.devices = 2});
      ExpectSameResult(runner, batch);
    }
  }
}

TEST_F(CudaKernels, GiveTheSameBitsEachTime) {
  const Network network({.words = 90, .tags = 5, .hid_dim = 77, .margin = 1}, 3);
  const Batch batch(network.model.config(), {9, 30, 4}, random_);
  Runner fresh = OnGpu(network);
  const double loss = fresh.Run(batch.examples()).loss;
  Runner used = OnGpu(network);
  for (size_t length = 1; length < 4; ++length) {
    used.Run(Batch(network.model.config(), {length, 50, 7}, random_).examples());
    EXPECT_EQ(used.Run(batch.examples()).loss, loss);
    for (size_t table = 0; table < TagSpace::kTableCount; ++table) {
      EXPECT_EQ(used.gradients[table].keys, fresh.gradients[table].keys);
      EXPECT_TRUE(used.gradients[table].values == fresh.gradients[table].values) << table;
    }
  }
}

TEST_F(CudaKernels, GiveNoGradientWithoutALossAndDoNotHideAnOverflow) {
  Network network({.words = 9, .tags = 2, .hid_dim = 20}, 1);
  Runner runner = OnGpu(network);
  const std::vector<uint32_t> ids = {0, 1};
  EXPECT_EQ(runner.Run(std::vector<Example>{{ids, ids}}).loss, 0);
  EXPECT_THAT(runner.gradients, Each(testing::FieldsAre(IsEmpty(), IsEmpty())));

  const Batch batch(network.model.config(), {4, 5}, random_);
  for (std::vector<float>& table : network.tables) std::ranges::fill(table, 0);
  ExpectSameResult(runner, batch.examples());
  for (std::vector<float>& table : network.tables) std::ranges::fill(table, 1e30F);
  EXPECT_TRUE(std::isnan(runner.Run(batch.examples()).loss));
}

TEST(KernelImage, HasMachineCodeForAmpereAndHopperAndPtxForLaterGpus) {
  const std::string_view image = cuda::KernelImage();
  if (image.empty()) GTEST_SKIP() << "the build found no nvcc";
  const auto read = [&](size_t offset, size_t bytes) {
    uint64_t value = 0;
    std::memcpy(&value, &image.at(offset), bytes);
    return value;
  };
  // A fat binary is a header, and then for each entry a header and a payload.
  ASSERT_EQ(read(0, 4), 0xba55ed50);
  constexpr uint64_t kPtx = 1;
  constexpr uint64_t kElf = 2;
  std::map<uint64_t, std::set<uint64_t>> architectures;
  for (size_t at = read(6, 2); at < image.size(); at += read(at + 4, 4) + read(at + 8, 8)) {
    architectures[read(at, 2)].insert(read(at + 28, 4));
  }
  EXPECT_THAT(architectures[kElf], testing::IsSupersetOf({80, 90}));
  EXPECT_THAT(architectures[kPtx], testing::Contains(testing::Ge(90)));
}

}  // namespace
}  // namespace rowhouse
