// The rows of n-grams reach a saved model from wherever they were kept.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/cluster/cluster.h"

namespace rowhouse {
namespace {

using ::testing::ContainsRegex;

// Rows so wide that a server hands them over in several pieces.
const Flags kBag = {"--encoder=bag", "--ngrams=3", "--emb_dim=1024", "--pass_num=4", "--margin=1"};

TEST(SavedBag, HasTheSameBytesLocallyOnAnyServersAndFromASnapshot) {
  const Cluster local;
  ASSERT_EQ(local.Start(kBag)->Wait().status, 0);
  for (const int servers : {1, 3}) {
    const Cluster cluster(servers, 1);
    cluster.Run(kBag + Flags{"--snapshot_dir=job"});
    EXPECT_TRUE(cluster.Weights(4) == local.Weights(4));

    const auto run = [&](const Flags& flags) {
      return RunProcess(flags, {.folder = cluster.folder().path()});
    };
    ASSERT_EQ(run({"export", "--snapshot_dir=job", "--out=m"}).status, 0);
    EXPECT_TRUE(cluster.folder().Read("m/weights.safetensors") == local.Weights(4));
    EXPECT_THAT(run({"inspect", "m"}).out, ContainsRegex("ngrams: 3\nngram_rows: [0-9]{4}"));
  }
}

}  // namespace
}  // namespace rowhouse
