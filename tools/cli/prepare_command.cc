#include <fmt/core.h>

#include "tools/cli/commands.h"
#include "tools/cli/flags.h"
#include "tools/cli/shared_flags.h"
#include "tools/cli/text_flags.h"
#include "worker/data/prepare.h"

namespace rowhouse {
namespace {

void RunPrepare(const Operands& /*operands*/) {
  CheckFlagNotEmpty("input");
  CheckFlagNotEmpty("out");
  const Dataset dataset = Prepare(TextOptionsFromFlags(), FLAGS_out, SystemDisk());
  fmt::print("{}: {} training rows ({} left out), {} test rows, {} words, {} tags\n", FLAGS_out,
             dataset.train.rows(), dataset.rows_skipped, dataset.test ? dataset.test->rows() : 0,
             dataset.words, dataset.tags);
}

}  // namespace

Command PrepareCommand() {
  return {.name = "prepare",
          .summary = "Turn labelled text into id files and vocabularies",
          .usage = "--input=PATH [--test_input=PATH] --out=DIR [FLAGS]",
          .example = "--input=news.csv --tag_column=topic --text_column=title,body --out=news",
          .flags = AllOf({TextFlags(), {"out"}}),
          .run = RunPrepare};
}

}  // namespace rowhouse
