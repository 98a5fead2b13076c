// A fuzz target for the readers of text and of id files. An input's first byte chooses the reader
// and its options; the rest is the file.
#ifndef TESTS_WORKER_DATA_FUZZ_TARGET_H_
#define TESTS_WORKER_DATA_FUZZ_TARGET_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rowhouse {

// A well-formed input for each format and reader.
std::vector<std::string> FuzzSeeds();

// Returns the number of rows read, or 0 if the file was refused in one line that names it. Throws
// if it was refused in any other way, or if a row breaks its reader's contract.
size_t ReadFuzzInput(std::string_view input);

}  // namespace rowhouse

// For libFuzzer.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

#endif  // TESTS_WORKER_DATA_FUZZ_TARGET_H_
