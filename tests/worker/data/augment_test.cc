#include "worker/data/augment.h"

#include <gtest/gtest.h>

#include <set>
#include <vector>

namespace rowhouse {
namespace {

TEST(Augment, GivesEveryCropOfThePaddedImageAndItsMirrorAndNothingElse) {
  constexpr InputShape kShape{InputShape::Value::kPixel, 3, 6, 7};
  // Pixel i is i + 1.
  const auto cropped = [&](int top, int left, bool mirrors) {
    std::vector<uint8_t> pixels(kShape.values());
    for (int i = 0; i < 3 * 6 * 7; ++i) {
      const int y = i / 7 % 6 + top - 4;
      const int x = (mirrors ? 6 - i % 7 : i % 7) + left - 4;
      if (y < 0 || y >= 6 || x < 0 || x >= 7) continue;
      pixels[i] = 1 + i / 42 * 42 + y * 7 + x;
    }
    return pixels;
  };
  std::set<std::vector<uint8_t>> expected;
  for (int i = 0; i < 9 * 9 * 2; ++i) expected.insert(cropped(i % 9, i / 9 % 9, i >= 81));
  const auto augmented = [&](uint64_t seed) {
    std::vector<uint8_t> pixels = cropped(4, 4, /*mirrors=*/false);
    Augment(kShape, seed, pixels);
    return pixels;
  };
  std::set<std::vector<uint8_t>> found;
  for (uint64_t seed = 0; seed < 3000; ++seed) found.insert(augmented(seed));
  EXPECT_EQ(found, expected);
  EXPECT_EQ(augmented(5), augmented(5));
}

TEST(Augment, IsOnlyForImagesOfPixels) {
  EXPECT_TRUE(CanAugment(kCifarShape));
  EXPECT_TRUE(CanAugment({InputShape::Value::kPixel, 1, 28, 28}));
  EXPECT_FALSE(CanAugment({InputShape::Value::kPixel, 1, 1, 784}));
  EXPECT_FALSE(CanAugment({InputShape::Value::kFloat, 1, 28, 28}));
}

}  // namespace
}  // namespace rowhouse
