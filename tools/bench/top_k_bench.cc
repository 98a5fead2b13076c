// What choosing the top 1% costs beside a step of resnet18 at batch 64, in CPU time on one thread.
#include <fmt/format.h>

#include <array>

#include "models/batch.h"
#include "models/nn/net.h"
#include "ps/base/clock.h"
#include "ps/base/random.h"
#include "worker/strategy/sparsifier.h"
#include "worker/strategy/whole_tables.h"

namespace rowhouse {
namespace {

Batch RandomImages(const InputShape& shape, uint64_t seed) {
  constexpr uint32_t kBatch = 64;
  Random random(seed);
  Batch batch;
  std::vector<uint8_t> pixels(shape.values());
  for (uint32_t row = 0; row < kBatch; ++row) {
    for (uint8_t& pixel : pixels) pixel = random.Next();
    batch.Add({.tags = std::array{row % 10}, .pixels = pixels});
  }
  return batch;
}

void Measure() {
  constexpr int kSteps = 4;
  const InputShape shape = kCifarShape;
  const Net net({NetKind::kResnet18, shape, 10}, {OptimizerKind::kMomentum}, 1);
  const std::vector<TableSpec>& tables = net.Tables();
  LocalStore store;
  Sparsifier sparsifier(store, 0.01);
  store.Declare(tables).ThrowIfFailed();
  sparsifier.Declare(tables).ThrowIfFailed();
  Transfer weights;
  store.Start({.pulls = PullsOf(tables)}, weights);
  const std::unique_ptr<Computation> computation = net.NewComputation();
  std::vector<Gradient> gradients(tables.size());

  double computing = 0;
  double choosing = 0;
  // The first step makes memory and code, and is not counted.
  for (int step = 0; step <= kSteps; ++step) {
    const Batch batch = RandomImages(shape, step);
    const double start = CpuSeconds();
    computation->Prepare(batch.examples());
    computation->Run(weights.views, gradients);
    const double computed = CpuSeconds();
    std::vector<Push> pushes(tables.size());
    for (size_t t = 0; t < tables.size(); ++t) pushes[t] = {&tables[t], {}, gradients[t].values};
    sparsifier.Sparsify(pushes, weights.views);
    if (step == 0) continue;
    computing += computed - start;
    choosing += CpuSeconds() - computed;
  }
  fmt::print(
      "gradient: {:.0f} ms; momentum, error and top 1%: {:.1f} ms, which is {:.1f}% of that\n",
      1000 * computing / kSteps, 1000 * choosing / kSteps, 100 * choosing / computing);
}

}  // namespace
}  // namespace rowhouse

int main() { rowhouse::Measure(); }
