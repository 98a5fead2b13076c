// A factorisation machine on hashed features, whose parameters live on Rowhouse servers.
//
//   rowhouse serve &
//   factorization_machine 127.0.0.1:6000 < clicks.txt
//
// Each line is a label, 0 or 1, and some features: "1 user=17 item=204 hour=9". Several copies can
// train one model at once. Each example is scored before it is learnt, so the accuracy is fair.
#include <array>
#include <cmath>
#include <iostream>
#include <sstream>

#include "ps/client/client.h"

namespace {

// A feature's row is its weight, and then its factors.
constexpr size_t kWidth = 1 + 8;
constexpr size_t kBatchSize = 64;

struct Batch {
  std::vector<bool> labels;
  std::vector<rowhouse::Key> keys;
  // Example i has the keys from starts[i] up to starts[i + 1].
  std::vector<size_t> starts = {0};
};

Batch ReadBatch(std::istream& input) {
  Batch batch;
  for (std::string line; batch.labels.size() < kBatchSize && std::getline(input, line);) {
    std::istringstream words(line);
    std::string word;
    if (!(words >> word)) continue;
    if (word != "0" && word != "1") throw rowhouse::InputError("not a label of 0 or 1: " + word);
    batch.labels.push_back(word == "1");
    while (words >> word) batch.keys.push_back(std::hash<std::string>()(word));
    batch.starts.push_back(batch.keys.size());
  }
  return batch;
}

// Turns one example's rows into the gradient of its logistic loss. Returns whether it was right.
bool ReplaceByGradient(std::span<float> rows, bool label) {
  std::array<float, kWidth> sums{};
  float score = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    // A factor is multiplied by that of every earlier feature.
    score += i % kWidth == 0 ? rows[i] : rows[i] * sums[i % kWidth];
    sums[i % kWidth] += rows[i];
  }
  const float error = 1 / (1 + std::exp(-score)) - static_cast<float>(label);
  for (size_t i = 0; i < rows.size(); ++i) {
    rows[i] = i % kWidth == 0 ? error : error * (sums[i % kWidth] - rows[i]);
  }
  return (score > 0) == label;
}

void Train(const char* endpoints) {
  rowhouse::Client client(endpoints, {.startup_timeout = std::chrono::seconds(30)});
  const auto table =
      client.CreateTable({.name = "features",
                          .width = kWidth,
                          .initializer = {.spread = 0.1F},
                          .optimizer = {.kind = rowhouse::OptimizerKind::kAdagrad, .rate = 0.2F}});
  size_t seen = 0;
  size_t right = 0;
  for (Batch batch; !(batch = ReadBatch(std::cin)).labels.empty(); seen += batch.labels.size()) {
    std::vector<float> rows(batch.keys.size() * kWidth);
    client.PushPull({.pulls = {{table, {batch.keys}, rows}}}).Wait();
    for (size_t i = 0; i < batch.labels.size(); ++i) {
      const std::span own(rows.data() + batch.starts[i] * kWidth,
                          rows.data() + batch.starts[i + 1] * kWidth);
      right += ReplaceByGradient(own, batch.labels[i]);
    }
    // A feature that several examples have is sent once, with the sum of their gradients.
    client.PushPull({.pushes = {{table, {batch.keys}, rows}}}).Wait();
  }
  std::cout << right << " of " << seen << " predicted correctly\n";
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw rowhouse::InputError("usage: factorization_machine ENDPOINTS < EXAMPLES");
  Train(argv[1]);
} catch (const rowhouse::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
