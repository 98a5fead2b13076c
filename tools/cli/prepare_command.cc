#include <fmt/format.h>

#include "tools/cli/commands.h"
#include "tools/cli/flag_groups.h"
#include "worker/data/prepare.h"
#include "worker/job/resolve.h"

namespace rowhouse {
namespace {

void RunPrepare(CommandFlags& flags, const Operands& /*operands*/) {
  flags.input.CheckNotEmpty();
  flags.out.CheckNotEmpty();
  const Dataset dataset = Prepare(TextOptionsOf(flags), *flags.out, SystemDisk());
  fmt::print("{}: {} training rows ({} left out), {} test rows, {} words, {} tags\n", *flags.out,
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
