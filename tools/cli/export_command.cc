#include <fmt/core.h>

#include "models/export/inference_model.h"
#include "models/export/model_dir.h"
#include "models/export/onnx.h"
#include "models/export/saved_net.h"
#include "models/export/vec.h"
#include "ps/base/fail.h"
#include "tools/cli/commands.h"
#include "tools/cli/flags.h"
#include "tools/cli/shared_flags.h"
#include "tools/cli/snapshot_input.h"
#include "tools/export/snapshot_model.h"

namespace rowhouse {
namespace {

void ExportNet(const Path& folder, bool as_onnx) {
  if (!as_onnx) RefuseFlag("format", "this model takes numbers, and has no word vectors; use onnx");
  const SavedNet net(folder);
  PublishFile(SystemDisk(), FLAGS_out, ToOnnx(net));
  fmt::print("{}: {} and {} classes, from {}\n", FLAGS_out, ShowShape(net.config().input),
             net.config().classes, folder.native());
}

void ExportModel() {
  if (FlagGiven("vocab_text_path")) RefuseFlag("vocab_text_path", "is only for --snapshot_dir");
  SetFlagDefaults({{"format", "onnx"}});
  const bool as_onnx = CheckFlagChoice("format", {"onnx", "vec"}) == 0;
  CheckFlagNotEmpty("out");
  CheckFlagOutputFile("out");
  const Path folder = ResolveModel(FLAGS_model_dir);
  CheckWritable(SystemDisk(), FLAGS_out);
  if (IsNet(folder)) return ExportNet(folder, as_onnx);
  const InferenceModel model(folder);
  if (as_onnx) {
    PublishFile(SystemDisk(), FLAGS_out, ToOnnx(model));
  } else {
    PublishVec(SystemDisk(), FLAGS_out, model);
  }
  fmt::print("{}: {} words and {} tags, from {}\n", FLAGS_out, model.config().words,
             model.config().tags, folder.native());
}

void ExportSnapshot() {
  if (FlagGiven("format")) {
    RefuseFlag("format", "is only for --model_dir; export the snapshot first, and then its model");
  }
  const Path out = NewFolderFromFlags();
  const GatheredSnapshot snapshot = GatheredSnapshotFromFlags();
  std::optional<Path> vocab_file;
  if (FlagGiven("vocab_text_path")) vocab_file = FLAGS_vocab_text_path;
  WriteModelOf(snapshot, vocab_file, out);
  fmt::print("{}: the model of step {}, {}\n", out.native(), snapshot.label().step,
             vocab_file ? "with its words and tags" : "without names");
}

void Export(const Operands& /*operands*/) {
  if (FlagGiven("model_dir") == FlagGiven("snapshot_dir")) {
    Fail<InputError>(
        "give either --model_dir, for ONNX or vectors, or --snapshot_dir, for a model");
  }
  FlagGiven("model_dir") ? ExportModel() : ExportSnapshot();
}

}  // namespace

Command ExportCommand() {
  return {.name = "export",
          .summary = "Write a model as ONNX or as vectors, or the newest snapshot as a model",
          .usage = "(--model_dir=DIR | --snapshot_dir=DIR) --out=PATH [FLAGS]",
          .example = "--model_dir=model_ --format=onnx --out=tagger.onnx",
          .flags = {"model_dir", "format", "out", "snapshot_dir", "vocab_text_path"},
          .run = Export};
}

}  // namespace rowhouse
