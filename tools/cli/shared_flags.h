// The flags that several commands take.
#ifndef TOOLS_CLI_SHARED_FLAGS_H_
#define TOOLS_CLI_SHARED_FLAGS_H_

#include <gflags/gflags_declare.h>

#include <cstddef>

#include "tools/cli/command.h"

DECLARE_string(model_dir);
DECLARE_string(train_dir);
DECLARE_string(test_dir);
DECLARE_string(vocab_text_path);
DECLARE_string(vocab_tag_path);
DECLARE_string(data_dir);
DECLARE_string(snapshot_dir);
DECLARE_string(out);
DECLARE_uint64(seed);
DECLARE_int32(pservers);
DECLARE_int32(batch_size);
DECLARE_bool(use_cuda);
DECLARE_bool(json);

namespace rowhouse {

inline constexpr int kLargestBatch = 1'000'000;

// Those that name id files and their vocabulary, --train_dir first.
FlagNames IdFlags();

// Refuses a senseless value of any of these flags. `main` calls it before every command.
void CheckSharedFlags();

// What --k asks for, which may be more than a model has.
size_t MostTagsFromFlags();

}  // namespace rowhouse

#endif  // TOOLS_CLI_SHARED_FLAGS_H_
