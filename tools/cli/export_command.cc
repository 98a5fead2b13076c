#include <fmt/core.h>

#include "tools/cli/commands.h"
#include "tools/cli/flags.h"
#include "tools/cli/shared_flags.h"
#include "tools/cli/snapshot_input.h"
#include "tools/export/snapshot_model.h"

namespace rowhouse {
namespace {

void ExportSnapshot() {
  const Path out = NewFolderFromFlags();
  const GatheredSnapshot snapshot = GatheredSnapshotFromFlags();
  std::optional<Path> vocab_file;
  if (FlagGiven("vocab_text_path")) vocab_file = FLAGS_vocab_text_path;
  WriteModelOf(snapshot, vocab_file, out);
  fmt::print("{}: the model of step {}, {}\n", out.native(), snapshot.label().step,
             vocab_file ? "with its words and tags" : "for ids only");
}

}  // namespace

Command ExportCommand() {
  return {.name = "export",
          .summary = "Write the newest snapshot as a model",
          .usage = "--snapshot_dir=DIR --out=DIR [FLAGS]",
          .example = "--snapshot_dir=snapshots --vocab_text_path=news/vocab_text.txt --out=model",
          .flags = {"snapshot_dir", "out", "vocab_text_path"},
          .run = [](const Operands& /*operands*/) { ExportSnapshot(); }};
}

}  // namespace rowhouse
