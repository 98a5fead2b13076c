#include "tools/train/benchmark_log.h"

#include <fmt/core.h>

#include <cstdio>
#include <string>

namespace rowhouse {
namespace {

// As in 0.21 and 1.0: never with an exponent.
std::string Decimal(double value) {
  std::string text = fmt::format("{:.6f}", value);
  text.resize(std::max(text.find_last_not_of('0'), text.find('.') + 1) + 1);
  return text;
}

}  // namespace

void PrintLine(std::string_view line) {
  std::fwrite(line.data(), 1, line.size(), stdout);
  std::fputc('\n', stdout);
  std::fflush(stdout);
}

void PrintPassStart(uint32_t pass) { PrintLine(fmt::format("epoch_{} start", pass + 1)); }

void PrintBatch(uint32_t pass, uint64_t batch, uint32_t batch_size, const Score& score) {
  const auto examples = static_cast<double>(score.examples);
  // The benchmark adds 10 whatever --print_batch is.
  PrintLine(fmt::format("TRAIN --> pass: {} batch_num: {} avg_cost: {}, acc: {}", pass,
                        (batch + 10) * batch_size, Decimal(score.loss / examples),
                        Decimal(static_cast<double>(score.correct) / examples)));
}

void PrintPassEnd(uint32_t pass, uint64_t last_batch, double mean_seconds) {
  PrintLine(
      fmt::format("epoch:{} num_steps:{} time_cost(s):{:f}", pass + 1, last_batch, mean_seconds));
}

}  // namespace rowhouse
