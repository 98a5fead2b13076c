// Trains linear_tagger.h on labelled text with Rowhouse's training loop. The headers under worker/
// are not public, so this builds only in a checkout.
//
//   bazel run //examples:train_linear_tagger -- $PWD/train.csv
#include <iostream>

#include "examples/linear_tagger.h"
#include "ps/base/error.h"
#include "worker/data/dataset.h"
#include "worker/store/local_store.h"
#include "worker/trainer.h"

namespace rowhouse {
namespace {

class PassPrinter final : public Observer {
 public:
  void PassStarted(uint32_t /*pass*/) override {}
  void BatchDone(uint32_t /*pass*/, uint64_t /*batch*/, const Score& /*score*/) override {}

  // The tables stand still here, so this is also the place to pull and save them.
  Task PassDone(uint32_t pass, Score score, Store& /*store*/,
                std::span<const TableSpec> /*tables*/) override {
    std::cout << "pass " << pass + 1 << ": " << score.correct << " of " << score.examples
              << " right, mean loss " << score.loss / static_cast<double>(score.examples) << '\n';
    co_return;
  }
};

void TrainOn(const char* file) {
  const Dataset data = LoadTextDataset({.input = file});
  const LinearTagger model(data.words, data.tags, {.kind = OptimizerKind::kAdagrad, .rate = 0.1F});
  LocalStore store;
  PassPrinter printer;
  Train({.passes = 3, .batch_size = 16}, model, data.train, store, printer).ThrowIfFailed();
}

}  // namespace
}  // namespace rowhouse

int main(int argc, char** argv) try {
  if (argc != 2) throw rowhouse::InputError("usage: train_linear_tagger LABELLED_TEXT");
  rowhouse::TrainOn(argv[1]);
} catch (const rowhouse::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
