#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "models/export/model_dir.h"
#include "models/export/model_files.h"
#include "models/families.h"
#include "models/nn/architecture.h"
#include "ps/base/fail.h"
#include "tools/cli/commands.h"
#include "tools/cli/snapshot_input.h"
#include "worker/job/outputs.h"
#include "worker/job/snapshot_model.h"

namespace rowhouse {
namespace {

// An earlier quantised export may be replaced, since it can be made again. Nothing else may.
Path QuantizedFolderOf(const CommandFlags& flags) {
  Path out = (Path(*flags.out) / "").lexically_normal().parent_path();
  const bool is_quantized =
      IsModel(out) && JsonFile(kModelFormat, out / kManifestFile).Has("/network/quantized_bytes");
  std::error_code ignored;
  const bool has_only_its_own =
      is_quantized &&
      std::ranges::all_of(std::filesystem::directory_iterator(out, ignored), [](const Path& file) {
        return std::ranges::count(std::array{kManifestFile, kWeightsFile, kWordsFile, kTagsFile},
                                  file.filename().native()) > 0;
      });
  return has_only_its_own ? out : NewFolderOf(flags);
}

void ExportModel(CommandFlags& flags) {
  if (flags.vocab_text_path.given()) flags.vocab_text_path.Refuse("is only for --snapshot_dir");
  flags.format.SetDefault("onnx");
  // In the order of ExportFormat.
  auto format = static_cast<ExportFormat>(flags.format.Choice({"onnx", "vec", "quantized"}));
  if (format != ExportFormat::kOnnx) flags.onnx_input.RefuseIfGiven("is only for --format=onnx");
  if (flags.onnx_input.Choice() == 1) format = ExportFormat::kOnnxOfText;
  flags.out.CheckNotEmpty();
  if (format != ExportFormat::kQuantized) CheckOutputFile(flags.out);
  const Path out = format == ExportFormat::kQuantized ? QuantizedFolderOf(flags) : Path(*flags.out);
  const Path folder = ResolveModel(*flags.model_dir);
  CheckWritable(SystemDisk(), out);
  const std::unique_ptr<SavedModel> model = OpenModel(folder);
  const DataShape shape = model->shape();
  if (!model->Export(format, out)) {
    if (format == ExportFormat::kOnnxOfText)
      flags.onnx_input.Refuse("this model has no graph that takes text");
    flags.format.Refuse(
        shape.input && *flags.format == "vec"
            ? "this model takes numbers, and has no word vectors; use onnx"
            : "this model has no such form; try --format=onnx, or load its weights.safetensors");
  }
  std::string sizes = fmt::format("{} words and {} tags", shape.words, shape.tags);
  if (shape.input) sizes = fmt::format("{} and {} classes", ShowShape(*shape.input), shape.tags);
  if (const auto columns = model->columns()) sizes = fmt::format("{} columns", columns->fields());
  fmt::print("{}: {}, from {}\n", *flags.out, sizes, folder.native());
}

void ExportSnapshot(const CommandFlags& flags) {
  flags.every.RefuseIfGiven(
      {"format", "onnx_input"},
      "is only for --model_dir; export the snapshot first, and then its model");
  const Path out = NewFolderOf(flags);
  const GatheredSnapshot snapshot = GatheredSnapshotOf(flags);
  std::optional<Path> vocab_file;
  if (flags.vocab_text_path.given()) vocab_file = *flags.vocab_text_path;
  const bool has_names = WriteModelOf(snapshot, vocab_file, out);
  fmt::print("{}: the model of step {}, {}\n", out.native(), snapshot.label().step,
             has_names ? "with its words and tags" : "without names");
}

void Export(CommandFlags& flags, const Operands& /*operands*/) {
  if (flags.model_dir.given() == flags.snapshot_dir.given()) {
    Fail<InputError>(
        "give either --model_dir, for ONNX or vectors, or --snapshot_dir, for a model");
  }
  flags.model_dir.given() ? ExportModel(flags) : ExportSnapshot(flags);
}

}  // namespace

Command ExportCommand() {
  return {.name = "export",
          .summary = "Write a model as ONNX, vectors or quantised, or a snapshot as a model",
          .usage = "(--model_dir=DIR | --snapshot_dir=DIR) --out=PATH [FLAGS]",
          .example = "--model_dir=model_ --format=onnx --out=tagger.onnx",
          .flags = {"model_dir", "format", "onnx_input", "out", "snapshot_dir", "vocab_text_path"},
          .run = Export};
}

}  // namespace rowhouse
