#include "worker/data/augment.h"

#include <glog/logging.h>

#include <algorithm>
#include <vector>

#include "ps/base/random.h"

namespace rowhouse {
namespace {

constexpr int64_t kImagePadding = 4;

int64_t Shift(Random& random) {
  return static_cast<int64_t>(random.Below(2 * kImagePadding + 1)) - kImagePadding;
}

}  // namespace

bool CanAugment(const InputShape& shape) {
  return shape.value != InputShape::Value::kFloat && shape.height > kImagePadding &&
         shape.width > kImagePadding;
}

void Augment(const InputShape& shape, uint64_t seed, std::span<uint8_t> image) {
  CHECK(CanAugment(shape));
  CHECK_EQ(image.size(), shape.values());
  Random random(seed);
  const int64_t down = Shift(random);
  const int64_t right = Shift(random);
  const bool mirrors = random.Below(2) == 1;

  uint8_t* pixels = image.data();
  const std::vector<uint8_t> old(pixels, pixels + shape.values());
  std::fill_n(pixels, shape.values(), 0);
  const int64_t height = shape.height;
  const int64_t width = shape.width;
  for (int64_t row = 0; row < height * shape.channels; ++row) {
    if (const int64_t y = row % height - down; y < 0 || y >= height) continue;
    uint8_t* line = pixels + row * width;
    std::copy_n(old.data() + (row - down) * width + std::max<int64_t>(-right, 0),
                width - std::abs(right), line + std::max<int64_t>(right, 0));
    if (mirrors) std::reverse(line, line + width);
  }
}

}  // namespace rowhouse
