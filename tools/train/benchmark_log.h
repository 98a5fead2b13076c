// The lines that the TagSpace benchmark prints, and that scripts parse.
#ifndef TOOLS_TRAIN_BENCHMARK_LOG_H_
#define TOOLS_TRAIN_BENCHMARK_LOG_H_

#include <cstdint>
#include <string_view>

#include "models/model.h"

namespace rowhouse {

// To standard output, at once.
void PrintLine(std::string_view line);

// Passes and batches count from 0.
void PrintPassStart(uint32_t pass);
void PrintBatch(uint32_t pass, uint64_t batch, uint32_t batch_size, const Score& score);
void PrintPassEnd(uint32_t pass, uint64_t last_batch, double mean_seconds);

}  // namespace rowhouse

#endif  // TOOLS_TRAIN_BENCHMARK_LOG_H_
