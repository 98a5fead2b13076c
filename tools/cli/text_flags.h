// The flags that describe files of labelled text.
#ifndef TOOLS_CLI_TEXT_FLAGS_H_
#define TOOLS_CLI_TEXT_FLAGS_H_

#include <gflags/gflags_declare.h>

#include "tools/cli/command.h"
#include "worker/data/dataset.h"

DECLARE_string(input);
DECLARE_string(test_input);

namespace rowhouse {

// --input_format and --text_column.
FlagNames UntaggedTextFlags();

// Those, and where the tags are.
FlagNames TextFormatFlags();
TextFormat TextFormatFromFlags();

// Those, and --input, --test_input and --tokenizer.
FlagNames TextFlags();
TextOptions TextOptionsFromFlags();

}  // namespace rowhouse

#endif  // TOOLS_CLI_TEXT_FLAGS_H_
